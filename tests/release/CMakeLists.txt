# Programs and files from release 1.0, which every later release must take as they are. Never edit them: a release
# that adds to the API adds a folder.
add_executable(gpuconv-release-cpp 1.0/program.cpp)
add_executable(gpuconv-release-c 1.0/program.c)
foreach(language cpp c)
    target_link_libraries(gpuconv-release-${language} PRIVATE gpuconv::gpuconv)
endforeach()

if(TARGET gpuconv::mpi)
    add_executable(gpuconv-release-mpi 1.0/program_mpi.cpp)
    target_link_libraries(gpuconv-release-mpi PRIVATE gpuconv::mpi)
endif()

gpuconv_add_test(release.cpp gpuconv-release-cpp "" GPUCONV_DEVICE=reference
    GPUCONV_TUNING=${CMAKE_CURRENT_SOURCE_DIR}/1.0/tuning.txt)
foreach(device reference opencl cuda)
    gpuconv_add_test(release.c.${device} gpuconv-release-c "" GPUCONV_DEVICE=${device})
endforeach()

if(TARGET gpuconv-cli)
    add_test(NAME release.flags
        COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:gpuconv-cli> -P ${CMAKE_CURRENT_SOURCE_DIR}/1.0/flags.cmake)
endif()
