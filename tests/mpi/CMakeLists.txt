add_executable(gpuconv-mpi-tests
    comparison.cpp
    failures_test.cpp
    main.cpp
    results_test.cpp
    slabs.cpp
    traffic_test.cpp
    ../support/test_device.cpp)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(gpuconv-mpi-tests PRIVATE ..)
target_link_libraries(gpuconv-mpi-tests PRIVATE gpuconv::mpi gpuconv-trials gpuconv-internal Catch2::Catch2 gpuconv-test-fftw)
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

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    return()
endif()

# The GPU queries of other MPIs than this machine's, through a stand-in header.
foreach(mpi cray mpich_3 open_mpi_4 open_mpi_5)
    string(TOUPPER STAND_IN_${mpi} macro)
    add_executable(gpuconv-${mpi}-tests gpu_support_test.cpp)
    target_include_directories(gpuconv-${mpi}-tests PRIVATE stand_ins ${PROJECT_SOURCE_DIR}/src)
    target_compile_definitions(gpuconv-${mpi}-tests PRIVATE ${macro} COMPONENTS="${CMAKE_CURRENT_BINARY_DIR}")
    target_link_libraries(gpuconv-${mpi}-tests PRIVATE ${CMAKE_DL_LIBS})
    set_target_properties(gpuconv-${mpi}-tests PROPERTIES ENABLE_EXPORTS ON)
    add_test(NAME mpi.queries.${mpi} COMMAND gpuconv-${mpi}-tests)
endforeach()
foreach(file mca_pml_ob1.so mca_pml_ucx.so libuct_cuda.so.0)
    add_library(gpuconv-stand-in-${file} MODULE stand_ins/component.cpp)
    set_target_properties(gpuconv-stand-in-${file} PROPERTIES PREFIX "" OUTPUT_NAME ${file} SUFFIX "")
    target_link_options(gpuconv-stand-in-${file} PRIVATE LINKER:-soname,${file})
    add_dependencies(gpuconv-open_mpi_4-tests gpuconv-stand-in-${file})
endforeach()

if(NOT GPUCONV_HIP_PLATFORM STREQUAL "nvidia") # That platform is linked to the real driver.
    add_executable(gpuconv-local-device-tests local_device_test.cpp)
    target_link_libraries(gpuconv-local-device-tests PRIVATE gpuconv::mpi ${CMAKE_DL_LIBS})
    add_dependencies(gpuconv-local-device-tests gpuconv-stand-ins)
    gpuconv_add_mpi_test(mpi.exclusive 3 gpuconv-local-device-tests ${GPUCONV_STAND_INS}/path
        GPUCONV_DEVICE= STAND_IN_GPUS=90p,90x,90x,90x)
endif()
