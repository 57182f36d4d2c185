# The scripts here, which "./dev portability" runs, hand its output to other vendors' compilers.
add_executable(gpuconv-plan-sources plan_sources.cpp ../../bench/operations.cpp ../../bench/rows.cpp)
target_include_directories(gpuconv-plan-sources PRIVATE ${PROJECT_SOURCE_DIR}/bench)
target_link_libraries(gpuconv-plan-sources PRIVATE gpuconv::gpuconv ${GPUCONV_FMT})
set_target_properties(gpuconv-plan-sources PROPERTIES EXCLUDE_FROM_ALL ON)
