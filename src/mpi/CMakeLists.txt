add_library(gpuconv-mpi local_device.cpp network.cpp plans.cpp)
add_library(gpuconv::mpi ALIAS gpuconv-mpi)
set_target_properties(gpuconv-mpi PROPERTIES EXPORT_NAME mpi)

target_include_directories(gpuconv-mpi PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(gpuconv-mpi PUBLIC gpuconv MPI::MPI_CXX PRIVATE ${CMAKE_DL_LIBS})
gpuconv_export_only_api(gpuconv-mpi)
