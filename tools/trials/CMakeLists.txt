# Random convolutions, transforms and operations, and their exact results, for "gpuconv check" and for the tests.
add_library(gpuconv-trials STATIC
    arrays.cpp
    caller.cpp
    checked_call.cpp
    estimate.cpp
    exact_sum.cpp
    fft_trial.cpp
    operation_trial.cpp
    oracle.cpp
    plain_transform.cpp
    problem.cpp
    random_formula.cpp
    random_operations.cpp
    random_problem.cpp
    random_trial.cpp
    run.cpp
    spectrum.cpp
    strided_array.cpp
    taps.cpp
    variable_trial.cpp
    trial.cpp)
target_include_directories(gpuconv-trials PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(gpuconv-trials PUBLIC gpuconv::gpuconv ${GPUCONV_FMT})
