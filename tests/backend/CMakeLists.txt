add_executable(gpuconv-backend-tests
    cuda_test.cpp
    device_test.cpp
    disk_cache_test.cpp
    kernel_cache_test.cpp)
target_include_directories(gpuconv-backend-tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(gpuconv-backend-tests PRIVATE gpuconv-test-main gpuconv-internal)

# The expression matches what `isPresent` prints.
function(gpuconv_add_backend_test name filter)
    add_test(NAME backend.${name} COMMAND gpuconv-backend-tests ${filter})
    set_tests_properties(backend.${name} PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped, not available:")
endfunction()

foreach(tag cache cuda nvrtc opencl)
    gpuconv_add_backend_test(${tag} "[${tag}]")
endforeach()

# Standard C++ cannot set an environment variable, so ctest does.
gpuconv_add_backend_test(cache-off "[cache-off]")
gpuconv_add_backend_test(cache-moved "[cache-moved]")
set_tests_properties(backend.cache-off PROPERTIES ENVIRONMENT GPUCONV_CACHE=off)
set_tests_properties(backend.cache-moved PROPERTIES ENVIRONMENT GPUCONV_CACHE=elsewhere)

# Oclgrind is loaded as the only OpenCL driver. Without it the folder is empty, and the test is skipped.
find_file(GPUCONV_OCLGRIND_ICD liboclgrind-rt-icd.so PATH_SUFFIXES lib/oclgrind lib lib64)
set(vendors ${CMAKE_CURRENT_BINARY_DIR}/oclgrind)
file(MAKE_DIRECTORY ${vendors})
if(GPUCONV_OCLGRIND_ICD)
    file(WRITE ${vendors}/oclgrind.icd "${GPUCONV_OCLGRIND_ICD}\n")
endif()
gpuconv_add_backend_test(oclgrind "[opencl]~[threads]") # Its queues are not thread-safe.
set_tests_properties(backend.oclgrind PROPERTIES
    ENVIRONMENT "OCL_ICD_VENDORS=${vendors};OCLGRIND_DATA_RACES=1"
    FAIL_REGULAR_EXPRESSION "data race;Invalid (read|write);divergence")
