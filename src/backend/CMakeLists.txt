target_sources(gpuconv PRIVATE
    ../interop/cuda.cpp
    cuda/backend.cpp
    cuda/compiler.cpp
    cuda/context.cpp
    cuda/description.cpp
    cuda/driver.cpp
    cuda/nvrtc.cpp
    fork.cpp
    host_state.cpp
    module_api/context.cpp
    module_api/graph_shares.cpp
    module_api/kernel.cpp
    module_api/memory.cpp
    module_api/queue.cpp
    reference/group_order.cpp
    reference/interpreter.cpp
    reference/race_detector.cpp
    reference/reference_backend.cpp
    resources.cpp)

# Only the headers are needed: the loader itself is found at run time.
# Homebrew keeps the Khronos headers out of its main prefix, and Apple's own are OpenCL/cl.h.
find_path(GPUCONV_OPENCL_INCLUDE_DIR NAMES CL/cl.h OpenCL/cl.h
    PATHS /opt/homebrew/opt/opencl-headers/include /usr/local/opt/opencl-headers/include
    DOC "The folder that holds the OpenCL headers")
if(GPUCONV_OPENCL_INCLUDE_DIR)
    target_include_directories(gpuconv SYSTEM PRIVATE ${GPUCONV_OPENCL_INCLUDE_DIR})
    target_sources(gpuconv PRIVATE
        ../interop/opencl.cpp
        opencl/backend.cpp
        opencl/description.cpp
        opencl/device.cpp
        opencl/kernel.cpp
        opencl/loader.cpp
        opencl/queue.cpp)
else()
    message(STATUS "No OpenCL headers (CL/cl.h): building without the OpenCL back end")
    target_sources(gpuconv PRIVATE opencl/not_built.cpp ../interop/opencl_not_built.cpp)
endif()

add_subdirectory(hip)
add_subdirectory(vulkan)
