foreach(example quick_start batched two_kernels)
    add_executable(${example} ${example}.cpp)
    target_link_libraries(${example} PRIVATE gpuconv::gpuconv)
    if(GPUCONV_BUILD_TESTS)
        add_test(NAME example.${example} COMMAND ${example})
    endif()
endforeach()

add_subdirectory(vulkan)
