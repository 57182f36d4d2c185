# Defines MathDx::cufftdx, which is headers only. MathDx_ROOT may name NVIDIA's unpacked archive, or the folder
# that pip installed nvidia-mathdx into.

find_path(MathDx_INCLUDE_DIR cufftdx.hpp PATH_SUFFIXES nvidia/mathdx/include DOC "The folder that holds cufftdx.hpp")

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(MathDx REQUIRED_VARS MathDx_INCLUDE_DIR)

if(MathDx_FOUND AND NOT TARGET MathDx::cufftdx)
    add_library(MathDx::cufftdx INTERFACE IMPORTED)
    target_include_directories(MathDx::cufftdx INTERFACE
        ${MathDx_INCLUDE_DIR} ${MathDx_INCLUDE_DIR}/../external/cutlass/include)
endif()
