add_executable(gpuconv-backend-tests cuda_test.cpp device_test.cpp disk_cache_test.cpp kernel_cache_test.cpp)
target_link_libraries(gpuconv-backend-tests PRIVATE gpuconv-test-main gpuconv-internal)

foreach(tag cache cuda nvrtc opencl)
    gpuconv_add_test(backend.${tag} gpuconv-backend-tests "[${tag}]")
endforeach()
gpuconv_add_oclgrind_test(backend.oclgrind gpuconv-backend-tests "[opencl]")

# Standard C++ cannot set an environment variable, so ctest does.
gpuconv_add_test(backend.cache-off gpuconv-backend-tests "[cache-off]" GPUCONV_CACHE=off)
gpuconv_add_test(backend.cache-moved gpuconv-backend-tests "[cache-moved]" GPUCONV_CACHE=elsewhere)
