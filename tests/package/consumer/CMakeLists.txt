cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

find_package(gpuconv ${VERSION} REQUIRED)

add_executable(quick_start ../../../examples/quick_start.cpp)
target_link_libraries(quick_start PRIVATE gpuconv::gpuconv)

enable_testing()
add_test(NAME quick_start COMMAND quick_start)
