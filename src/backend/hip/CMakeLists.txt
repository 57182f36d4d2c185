target_sources(gpuconv PRIVATE not_built.cpp)
