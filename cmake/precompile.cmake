# The targets with many sources parse the common headers once.
set(headers algorithm array cmath complex filesystem functional map memory numeric optional random ranges span string
    vector fmt/format.h fmt/ranges.h)
list(TRANSFORM headers REPLACE ".+" "<\\0>")
foreach(target gpuconv gpuconv-trials gpuconv-files gpuconv-cli gpuconv-bench
        gpuconv-tests gpuconv-backend-tests gpuconv-engine-tests gpuconv-cli-tests)
    if(TARGET ${target})
        target_precompile_headers(${target} PRIVATE ${headers})
    endif()
endforeach()
