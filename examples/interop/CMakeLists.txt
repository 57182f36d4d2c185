# Each is built where its vendor's kit is, and exits with 77 where there is no device.
function(gpuconv_add_interop_example vendor library)
    add_executable(${vendor}_interop ${vendor}.cpp)
    target_link_libraries(${vendor}_interop PRIVATE gpuconv::gpuconv ${library})
    if(GPUCONV_BUILD_TESTS)
        add_test(NAME example.${vendor} COMMAND ${vendor}_interop)
        set_tests_properties(example.${vendor} PROPERTIES SKIP_RETURN_CODE 77)
    endif()
endfunction()

find_package(CUDAToolkit 11.4 QUIET)
if(CUDAToolkit_FOUND)
    gpuconv_add_interop_example(cuda CUDA::cudart_static)
endif()

if(TARGET gpuconv-hip-sdk)
    gpuconv_add_interop_example(hip gpuconv-hip-sdk)
endif()

find_package(OpenCL QUIET)
if(OpenCL_FOUND AND GPUCONV_OPENCL_INCLUDE_DIR)
    gpuconv_add_interop_example(opencl OpenCL::OpenCL)
endif()
