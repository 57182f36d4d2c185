# The public headers compile in each standard that users may have, with their templates in use.
find_package(Eigen3 3.4 QUIET NO_MODULE)
foreach(standard 17 20)
    set(target gpuconv-headers-${standard})
    add_library(${target} OBJECT templates.cpp)
    set_target_properties(${target} PROPERTIES CXX_STANDARD ${standard} CXX_EXTENSIONS OFF)
    target_link_libraries(${target} PRIVATE gpuconv::gpuconv $<TARGET_NAME_IF_EXISTS:Eigen3::Eigen>
        $<TARGET_NAME_IF_EXISTS:gpuconv::mpi>)
    target_compile_definitions(${target} PRIVATE $<$<TARGET_EXISTS:Eigen3::Eigen>:HAS_EIGEN>
        $<$<TARGET_EXISTS:gpuconv::mpi>:HAS_MPI>)
    if(NOT MSVC)
        target_compile_options(${target} PRIVATE -O0 -pedantic-errors)
    endif()
endforeach()

# One static check of the file is enough, and the other headers' checks assume C++20.
set_target_properties(gpuconv-headers-17 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
