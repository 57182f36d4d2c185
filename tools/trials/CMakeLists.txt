# Random convolutions and their exact results, for "gpuconv check" and for the tests.
add_library(gpuconv-trials STATIC oracle.cpp plain_transform.cpp random_trial.cpp run.cpp strided_array.cpp trial.cpp)
target_include_directories(gpuconv-trials PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(gpuconv-trials PUBLIC gpuconv::gpuconv fmt::fmt)
