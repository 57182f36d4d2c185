# Libraries that stand in for vendors' drivers and compilers, laid out as users have them installed. Their minor
# versions are above those of any real release, so that what this machine has installed is never the newest.
set(GPUCONV_STAND_INS ${CMAKE_CURRENT_BINARY_DIR}/installs CACHE INTERNAL "")
add_custom_target(gpuconv-stand-ins)

# add_stand_in(name source file soname [definition ...])
function(add_stand_in name source file soname)
    set(target gpuconv-stand-in-${name})
    cmake_path(GET file PARENT_PATH folder)
    cmake_path(GET file FILENAME filename)
    add_library(${target} MODULE ${source})
    set_target_properties(${target} PROPERTIES
        PREFIX "" OUTPUT_NAME ${filename} SUFFIX "" LIBRARY_OUTPUT_DIRECTORY $<1:${GPUCONV_STAND_INS}/${folder}>
        UNITY_BUILD OFF)
    target_link_options(${target} PRIVATE LINKER:-soname,${soname})
    target_compile_definitions(${target} PRIVATE ${ARGN})
    add_dependencies(gpuconv-stand-ins ${target})
endfunction()

function(add_nvrtc name folder major minor)
    set(file libnvrtc.so.${major})
    add_stand_in(${name} nvrtc.cpp ${folder}/${file} ${file} MAJOR=${major} MINOR=${minor})
endfunction()

set(packages lib/python3.12/site-packages)

add_stand_in(cuda cuda_driver.cpp path/libcuda.so.1 libcuda.so.1)
add_nvrtc(path path 13 90)
add_nvrtc(toolkit toolkit/lib64 12 80)
add_nvrtc(conda conda/lib 12 85)
add_nvrtc(pip12 venv/${packages}/nvidia/cuda_nvrtc/lib 12 90)
add_nvrtc(pip13 venv/${packages}/nvidia/cu13/lib 13 95)

add_stand_in(hip hip_runtime.cpp venv/${packages}/torch/lib/libamdhip64.so libamdhip64.so.7)
add_stand_in(hiprtc hiprtc.cpp venv/${packages}/torch/lib/libhiprtc.so libhiprtc.so.7)
