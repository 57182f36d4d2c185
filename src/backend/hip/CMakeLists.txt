set(GPUCONV_HIP_PLATFORM amd CACHE STRING "The platform of the HIP back end: amd, nvidia or none")
set_property(CACHE GPUCONV_HIP_PLATFORM PROPERTY STRINGS amd nvidia none)
if(NOT GPUCONV_HIP_PLATFORM MATCHES "^(amd|nvidia|none)$")
    message(FATAL_ERROR "GPUCONV_HIP_PLATFORM is '${GPUCONV_HIP_PLATFORM}'; it must be amd, nvidia or none")
endif()

find_path(GPUCONV_HIP_INCLUDE_DIR hip/hiprtc.h
    HINTS ENV ROCM_PATH ENV HIP_PATH PATHS /opt/rocm PATH_SUFFIXES include
    DOC "The folder that holds the HIP headers")

target_sources(gpuconv PRIVATE ../../interop/hip.cpp)
if(GPUCONV_HIP_PLATFORM STREQUAL "nvidia" AND NOT GPUCONV_HIP_INCLUDE_DIR)
    message(FATAL_ERROR "GPUCONV_HIP_PLATFORM=nvidia needs the HIP headers (hip/hiprtc.h)")
elseif(GPUCONV_HIP_PLATFORM STREQUAL "none" OR NOT GPUCONV_HIP_INCLUDE_DIR)
    message(STATUS "No HIP headers (hip/hiprtc.h), or no platform: building without the HIP back end")
    target_sources(gpuconv PRIVATE not_built.cpp)
    return()
endif()

target_sources(gpuconv PRIVATE ${GPUCONV_HIP_PLATFORM}.cpp backend.cpp compiler.cpp context.cpp)
target_include_directories(gpuconv SYSTEM PRIVATE ${GPUCONV_HIP_INCLUDE_DIR})

# gpuconv-hip-sdk is for the tests and examples that call HIP themselves.
if(GPUCONV_HIP_PLATFORM STREQUAL "amd")
    # Only the headers are needed: the libraries are found at run time.
    find_library(GPUCONV_HIP_LIBRARY amdhip64 HINTS ${GPUCONV_HIP_INCLUDE_DIR}/../lib)
    if(NOT GPUCONV_HIP_LIBRARY)
        return()
    endif()
    add_library(gpuconv-hip-sdk INTERFACE)
    target_compile_definitions(gpuconv-hip-sdk INTERFACE __HIP_PLATFORM_AMD__)
    target_link_libraries(gpuconv-hip-sdk INTERFACE ${GPUCONV_HIP_LIBRARY})
else()
    # The calls are inline wrappers around CUDA's, so its libraries are linked. They are named by file, so that
    # the installed package need not find the toolkit again. The platform decides the type of `hipStream_t`.
    find_package(CUDAToolkit REQUIRED)
    target_compile_definitions(gpuconv PUBLIC __HIP_PLATFORM_NVIDIA__)
    target_include_directories(gpuconv SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
    target_link_libraries(gpuconv PUBLIC
        ${CUDA_cudart_static_LIBRARY} ${CUDA_nvrtc_LIBRARY} ${CUDA_cuda_driver_LIBRARY})
    if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
        target_link_libraries(gpuconv PUBLIC rt)
    endif()

    add_library(gpuconv-hip-sdk INTERFACE)
    target_include_directories(gpuconv-hip-sdk SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
    target_compile_options(gpuconv-hip-sdk INTERFACE "SHELL:-include ${CMAKE_CURRENT_SOURCE_DIR}/newer_cuda.hpp")
endif()
target_include_directories(gpuconv-hip-sdk SYSTEM INTERFACE ${GPUCONV_HIP_INCLUDE_DIR})
