# Most of a source's time goes into the standard library. With CMAKE_UNITY_BUILD, each folder of a target is compiled
# as one source, so its private names must differ. Without, the common headers are parsed once.
set(headers algorithm array cmath complex filesystem functional map memory numeric optional random ranges span string
    vector fmt/format.h fmt/ranges.h)
list(TRANSFORM headers REPLACE ".+" "<\\0>")

foreach(target gpuconv gpuconv-mpi gpuconv-trials gpuconv-files gpuconv-cli gpuconv-bench gpuconv-fit-costs
        gpuconv-tests gpuconv-backend-tests gpuconv-engine-tests gpuconv-cli-tests gpuconv-mpi-tests)
    if(NOT TARGET ${target})
        continue()
    elseif(NOT CMAKE_UNITY_BUILD)
        target_precompile_headers(${target} PRIVATE ${headers})
        continue()
    endif()

    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
    get_target_property(base ${target} SOURCE_DIR)
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
        cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${base} NORMALIZE)
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
        string(MAKE_C_IDENTIFIER ${folder} group)
        set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
    endforeach()
endforeach()
