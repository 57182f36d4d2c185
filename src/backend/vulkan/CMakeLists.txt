# Only Vulkan's headers are needed: the loader itself is found at run time.
find_path(GPUCONV_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h HINTS ENV VULKAN_SDK PATH_SUFFIXES include Include
    DOC "The folder that holds the Khronos Vulkan headers")

if(NOT GPUCONV_VULKAN_INCLUDE_DIR OR NOT TARGET glslang::glslang-default-resource-limits)
    message(STATUS "No Vulkan headers (vulkan/vulkan_core.h) or no glslang 12: building without the Vulkan back end")
    set(GPUCONV_VULKAN OFF CACHE INTERNAL "Whether the Vulkan back end is built")
    target_sources(gpuconv PRIVATE not_built.cpp ../../interop/vulkan_not_built.cpp)
    return()
endif()

set(GPUCONV_VULKAN ON CACHE INTERNAL "Whether the Vulkan back end is built")
target_sources(gpuconv PRIVATE
    api.cpp
    backend.cpp
    compiler.cpp
    device.cpp
    encoder.cpp
    exit.cpp
    memory.cpp
    physical_device.cpp
    pipeline.cpp
    queue.cpp
    ../../interop/vulkan.cpp
    ../../interop/vulkan_pointers.cpp)
target_include_directories(gpuconv SYSTEM PRIVATE ${GPUCONV_VULKAN_INCLUDE_DIR})
target_link_libraries(gpuconv PRIVATE glslang::glslang glslang::SPIRV glslang::glslang-default-resource-limits)
