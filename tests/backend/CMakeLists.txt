add_executable(gpuconv-backend-tests
    compiler_test.cpp
    default_device_test.cpp
    device_test.cpp
    disk_cache_test.cpp
    host_state_test.cpp
    kernel_cache_test.cpp
    stream_order_test.cpp
    ../support/test_device.cpp)
target_link_libraries(gpuconv-backend-tests PRIVATE gpuconv-test-main gpuconv-internal)

foreach(tag cache locale nvrtc order)
    gpuconv_add_test(backend.${tag} gpuconv-backend-tests "[${tag}]")
endforeach()
foreach(device cuda hip opencl reference vulkan)
    gpuconv_add_test(backend.${device} gpuconv-backend-tests "[contract]" GPUCONV_DEVICE=${device})
endforeach()
gpuconv_add_oclgrind_test(backend.oclgrind gpuconv-backend-tests "[contract]" GPUCONV_DEVICE=opencl)

# Standard C++ cannot set an environment variable, so ctest does.
gpuconv_add_test(backend.cache-off gpuconv-backend-tests "[cache-off]" GPUCONV_CACHE=off)
gpuconv_add_test(backend.cache-moved gpuconv-backend-tests "[cache-moved]" GPUCONV_CACHE=elsewhere)
gpuconv_add_test(backend.default gpuconv-backend-tests "[default]" GPUCONV_DEVICE=)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    target_sources(gpuconv-backend-tests PRIVATE pocl_test.cpp)
    gpuconv_add_test(backend.pocl gpuconv-backend-tests "[pocl]" GPUCONV_DEVICE=opencl POCL_KERNEL_CACHE=0)

    # Without their caches, CPU drivers are still compiling when the program ends.
    target_sources(gpuconv-backend-tests PRIVATE process_test.cpp)
    foreach(device cuda hip opencl vulkan)
        gpuconv_add_test(backend.${device}.exit gpuconv-backend-tests "[exit]" GPUCONV_DEVICE=${device}
            MESA_SHADER_CACHE_DISABLE=true POCL_KERNEL_CACHE=0)
        gpuconv_add_test(backend.${device}.fork gpuconv-backend-tests "[fork]" GPUCONV_DEVICE=${device})
    endforeach()

    add_subdirectory(stand_ins)
    add_dependencies(gpuconv-backend-tests gpuconv-stand-ins)
    target_sources(gpuconv-backend-tests PRIVATE installs_test.cpp)
    target_compile_definitions(gpuconv-backend-tests PRIVATE GPUCONV_STAND_INS="${GPUCONV_STAND_INS}")
    if(NOT GPUCONV_HIP_PLATFORM STREQUAL "nvidia") # That platform is linked to the real driver.
        gpuconv_add_test(backend.installs gpuconv-backend-tests "[installs]" GPUCONV_CACHE=off)
        set(standInsOnPath LD_LIBRARY_PATH=path_list_prepend:${GPUCONV_STAND_INS}/path)
        set_tests_properties(backend.installs PROPERTIES ENVIRONMENT_MODIFICATION ${standInsOnPath})

        if(TARGET gpuconv-cli)
            add_test(NAME backend.installs.command COMMAND gpuconv-cli devices)
            set_tests_properties(backend.installs.command PROPERTIES
                ENVIRONMENT "STAND_IN_GPUS=80b,90x;GPUCONV_DEVICE=;CUDA_HOME=${GPUCONV_STAND_INS}/toolkit"
                ENVIRONMENT_MODIFICATION ${standInsOnPath}
                PASS_REGULAR_EXPRESSION
                "\npassed over: cuda:0 [^\n]* exclusive mode[^\n]*\ncompiler: NVRTC 12.80 [^\n]*\ndefault: cuda:1\n$")
        endif()
    endif()
    if(GPUCONV_HIP_PLATFORM STREQUAL "amd" AND GPUCONV_HIP_INCLUDE_DIR)
        gpuconv_add_test(backend.rocm-wheel gpuconv-backend-tests "[rocm-wheel]")
    endif()
endif()

if(GPUCONV_HIP_PLATFORM STREQUAL "amd" AND GPUCONV_HIP_INCLUDE_DIR)
    target_sources(gpuconv-backend-tests PRIVATE hiprtc_test.cpp)
    foreach(tag hiprtc hiprtc-first listing opencl-first)
        gpuconv_add_test(backend.${tag} gpuconv-backend-tests "[${tag}]")
    endforeach()
endif()
