find_package(Vulkan QUIET)
if(NOT GPUCONV_VULKAN OR NOT Vulkan_FOUND)
    return()
endif()

add_executable(vulkan_recording recording.cpp)
target_link_libraries(vulkan_recording PRIVATE gpuconv::gpuconv Vulkan::Vulkan)
