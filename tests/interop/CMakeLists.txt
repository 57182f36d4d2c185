# Each program calls one vendor's API itself, so it is built only where that vendor's kit is.
function(gpuconv_add_interop_tests vendor source library)
    set(program gpuconv-${vendor}-tests)
    add_executable(${program} ${source})
    target_link_libraries(${program} PRIVATE gpuconv-test-main gpuconv-internal ${library})
    target_compile_options(${program} PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>) # Optimising only slows the build.
    foreach(tag borrowing ${ARGN})
        gpuconv_add_test(interop.${vendor}.${tag} ${program} "[${tag}]")
    endforeach()

    set(noDrivers ${CMAKE_CURRENT_BINARY_DIR}/no-drivers)
    file(MAKE_DIRECTORY ${noDrivers})
    gpuconv_add_test(interop.${vendor}.missing ${program} "[missing]" GPUCONV_DEVICE=
        CUDA_VISIBLE_DEVICES=-1 HIP_VISIBLE_DEVICES=-1 OCL_ICD_VENDORS=${noDrivers} OCL_ICD_FILENAMES=)

    # It takes nearly all of the GPU's memory.
    if("full" IN_LIST ARGN)
        set_tests_properties(interop.${vendor}.full PROPERTIES RUN_SERIAL ON)
    endif()
endfunction()

set(runtimeTags graph context other-context full)

find_package(CUDAToolkit 11.4 QUIET)
if(CUDAToolkit_FOUND)
    gpuconv_add_interop_tests(cuda runtime_test.cpp CUDA::cudart_static ${runtimeTags} lost)
endif()

if(TARGET gpuconv-hip-sdk)
    if(GPUCONV_HIP_PLATFORM STREQUAL "nvidia")
        list(APPEND runtimeTags lost)
    endif()
    gpuconv_add_interop_tests(hip runtime_test.cpp gpuconv-hip-sdk ${runtimeTags})
    target_compile_definitions(gpuconv-hip-tests PRIVATE GPUCONV_TEST_HIP)
endif()

find_package(OpenCL QUIET)
if(OpenCL_FOUND AND EXISTS ${GPUCONV_OPENCL_INCLUDE_DIR}/CL/cl_icd.h) # Apple's headers lack it.
    gpuconv_add_interop_tests(opencl opencl_test.cpp OpenCL::OpenCL failures)

    # These tests disguise PoCL as other drivers, so they share no cache with the rest.
    set_property(TEST interop.opencl.failures APPEND PROPERTY ENVIRONMENT
        GPUCONV_CACHE=off POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl-cache)
endif()

find_package(Eigen3 QUIET)
if(TARGET Eigen3::Eigen)
    add_executable(gpuconv-eigen-tests eigen_test.cpp ../support/test_device.cpp)
    target_link_libraries(gpuconv-eigen-tests PRIVATE gpuconv-test-main gpuconv::gpuconv ${GPUCONV_FMT} Eigen3::Eigen)
    gpuconv_add_test(interop.eigen gpuconv-eigen-tests "[eigen]" GPUCONV_DEVICE=reference)
else()
    message(STATUS "No Eigen: building without its tests")
endif()
