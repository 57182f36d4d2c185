# Defines VkFFT::VkFFT, which is headers only. VkFFT_ROOT may name a checkout of VkFFT, or pyvkfft's unpacked
# source distribution.

find_path(VkFFT_INCLUDE_DIR vkFFT.h PATH_SUFFIXES vkFFT src/VkFFT/vkFFT DOC "The folder that holds vkFFT.h")

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(VkFFT REQUIRED_VARS VkFFT_INCLUDE_DIR)

if(VkFFT_FOUND AND NOT TARGET VkFFT::VkFFT)
    add_library(VkFFT::VkFFT INTERFACE IMPORTED)
    target_include_directories(VkFFT::VkFFT INTERFACE ${VkFFT_INCLUDE_DIR})
endif()
