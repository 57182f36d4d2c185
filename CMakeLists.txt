cmake_minimum_required(VERSION 3.22)
project(gpuconv VERSION 0.1.0 DESCRIPTION "Fused FFT convolution on GPUs" LANGUAGES CXX)

option(GPUCONV_BUILD_TOOLS "Build the gpuconv command" ${PROJECT_IS_TOP_LEVEL})
option(GPUCONV_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(GPUCONV_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(GPUCONV_BUILD_BENCH "Build gpuconv-bench" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
    if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
    endif()
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
if(NOT MSVC)
    add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wno-missing-field-initializers>")
endif()

include(GNUInstallDirs)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

if(GPUCONV_BUILD_TESTS)
    enable_testing()
endif()

add_subdirectory(src)

if(GPUCONV_BUILD_TESTS)
    add_subdirectory(tests)
endif()
