# A CUDA project of its own, on an installed gpuconv: cmake -S . -B build && cmake --build build
cmake_minimum_required(VERSION 3.22)
project(smooth LANGUAGES CXX CUDA)

find_package(gpuconv 1.0 REQUIRED)

add_executable(smooth smooth.cu)
target_link_libraries(smooth PRIVATE gpuconv::gpuconv)
