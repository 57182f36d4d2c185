# Random convolutions and their exact results, for "gpuconv check" and for the tests.
add_library(gpuconv-trials STATIC
    caller.cpp
    exact_sum.cpp
    oracle.cpp
    plain_transform.cpp
    problem.cpp
    random_problem.cpp
    random_trial.cpp
    run.cpp
    spectrum.cpp
    strided_array.cpp
    taps.cpp
    trial.cpp)
target_include_directories(gpuconv-trials PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(gpuconv-trials PUBLIC gpuconv::gpuconv fmt::fmt)
