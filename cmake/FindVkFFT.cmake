# Defines VkFFT::VkFFT, which is headers only. VkFFT_ROOT may name a checkout of VkFFT, or pyvkfft's unpacked
# source distribution.

find_path(VkFFT_INCLUDE_DIR vkFFT.h PATH_SUFFIXES vkFFT src/VkFFT/vkFFT DOC "The folder that holds vkFFT.h")

if(VkFFT_INCLUDE_DIR)
    # VkFFTGetVersion gives 10304 for 1.3.4.
    file(STRINGS ${VkFFT_INCLUDE_DIR}/vkFFT.h versionLine REGEX "return [1-9][0-9][0-9][0-9][0-9]; *//")
    if(versionLine MATCHES "return ([0-9])0?([0-9]+)([0-9][0-9])")
        math(EXPR patch "1${CMAKE_MATCH_3} - 100")
        set(VkFFT_VERSION ${CMAKE_MATCH_1}.${CMAKE_MATCH_2}.${patch})
    endif()
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(VkFFT REQUIRED_VARS VkFFT_INCLUDE_DIR VERSION_VAR VkFFT_VERSION)

if(VkFFT_FOUND AND NOT TARGET VkFFT::VkFFT)
    add_library(VkFFT::VkFFT INTERFACE IMPORTED)
    target_include_directories(VkFFT::VkFFT INTERFACE ${VkFFT_INCLUDE_DIR})
endif()
