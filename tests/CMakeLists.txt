find_package(Catch2 REQUIRED)
find_path(GPUCONV_FFTW_INCLUDE_DIR fftw3.h REQUIRED)
find_library(GPUCONV_FFTW_LONG_DOUBLE fftw3l REQUIRED)

add_library(gpuconv-test-main STATIC support/main.cpp)
target_include_directories(gpuconv-test-main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(gpuconv-test-main PUBLIC Catch2::Catch2)

# Through the public API, on whichever device GPUCONV_DEVICE names.
add_executable(gpuconv-tests
    convolution/sizes_test.cpp
    convolution/sweep_test.cpp
    support/oracle.cpp
    support/strided_array.cpp
    support/test_device.cpp
    support/trial.cpp)
target_include_directories(gpuconv-tests SYSTEM PRIVATE ${GPUCONV_FFTW_INCLUDE_DIR})
target_link_libraries(gpuconv-tests
    PRIVATE gpuconv gpuconv-test-main fmt::fmt Threads::Threads ${GPUCONV_FFTW_LONG_DOUBLE})

add_subdirectory(backend)
if(TARGET gpuconv-cli)
    add_subdirectory(cli)
endif()
