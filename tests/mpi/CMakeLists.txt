add_executable(gpuconv-mpi-tests
    comparison.cpp
    failures_test.cpp
    main.cpp
    results_test.cpp
    slabs.cpp
    traffic_test.cpp
    ../support/fftw.cpp
    ../support/test_device.cpp)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(gpuconv-mpi-tests PRIVATE ..)
target_include_directories(gpuconv-mpi-tests SYSTEM PRIVATE ${GPUCONV_FFTW_INCLUDE_DIR})
target_link_libraries(gpuconv-mpi-tests PRIVATE gpuconv::mpi gpuconv-trials gpuconv-internal Catch2::Catch2 ${GPUCONV_FFTW_LONG_DOUBLE})
if(BUILD_SHARED_LIBS)
    target_link_libraries(gpuconv-mpi-tests PRIVATE $<TARGET_OBJECTS:gpuconv-mpi>)
endif()

foreach(ranks 1 2 3 4)
    gpuconv_add_mpi_test(mpi.opencl.${ranks} ${ranks} gpuconv-mpi-tests "[grids]" GPUCONV_DEVICE=opencl)
endforeach()
gpuconv_add_mpi_test(mpi.vulkan 2 gpuconv-mpi-tests "[grids]" GPUCONV_DEVICE=vulkan)
gpuconv_add_mpi_test(mpi.reference.1 1 gpuconv-mpi-tests "~[huge]" GPUCONV_DEVICE=reference GPUCONV_TEST_PARTS=20)
gpuconv_add_mpi_test(mpi.reference.2 2 gpuconv-mpi-tests "~[huge]" GPUCONV_DEVICE=reference GPUCONV_TEST_PARTS=4)
gpuconv_add_mpi_test(mpi.reference.3 3 gpuconv-mpi-tests "~[huge]" GPUCONV_DEVICE=reference)
gpuconv_add_mpi_test(mpi.cuda 3 gpuconv-mpi-tests "~[huge]" GPUCONV_DEVICE=cuda GPUCONV_TEST_PARTS=40)
