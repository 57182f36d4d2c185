target_sources(gpuconv PRIVATE
    ../interop/cuda.cpp
    cuda/backend.cpp
    cuda/compiler.cpp
    cuda/context.cpp
    cuda/description.cpp
    cuda/driver.cpp
    fork.cpp
    module_api/context.cpp
    module_api/graph_shares.cpp
    module_api/kernel.cpp
    module_api/memory.cpp
    module_api/queue.cpp
    reference/interpreter.cpp
    reference/race_detector.cpp
    reference/reference_backend.cpp)

# Only the headers are needed: the loader itself is found at run time.
find_path(GPUCONV_OPENCL_INCLUDE_DIR CL/cl.h DOC "The folder that holds the Khronos OpenCL headers")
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
    target_sources(gpuconv PRIVATE opencl/not_built.cpp)
endif()

add_subdirectory(hip)
add_subdirectory(vulkan)
