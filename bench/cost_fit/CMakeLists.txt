add_executable(gpuconv-fit-costs fit.cpp job_rows.cpp main.cpp measure.cpp observation.cpp timing.cpp)
target_link_libraries(gpuconv-fit-costs PRIVATE gpuconv-bench-rows gpuconv-internal CLI11::CLI11 Eigen3::Eigen)
target_compile_definitions(gpuconv-fit-costs PRIVATE
    GPUCONV_COST_MODEL_HEADER="${PROJECT_SOURCE_DIR}/src/fusion/planner/cost_model.hpp")

# The time goes into the library's estimates, so optimising the tool would only slow the build.
if(NOT MSVC)
    target_compile_options(gpuconv-fit-costs PRIVATE -O0)
endif()

if(GPUCONV_BUILD_TESTS)
    add_test(NAME bench.fit COMMAND gpuconv-fit-costs fit ${CMAKE_CURRENT_SOURCE_DIR}/timings.csv --iterations 1)
    add_test(NAME bench.fit_small
             COMMAND gpuconv-fit-costs fit ${CMAKE_CURRENT_SOURCE_DIR}/small_timings.csv --small --iterations 1)
    add_test(NAME bench.fit_vulkan
             COMMAND gpuconv-fit-costs fit ${CMAKE_CURRENT_SOURCE_DIR}/vulkan_timings.csv --iterations 1)
    set_tests_properties(bench.fit bench.fit_small bench.fit_vulkan PROPERTIES FAIL_REGULAR_EXPRESSION "left out;nan")
endif()
