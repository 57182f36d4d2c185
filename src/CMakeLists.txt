add_library(gpuconv)
add_library(gpuconv::gpuconv ALIAS gpuconv)

target_compile_features(gpuconv PUBLIC cxx_std_20)
target_include_directories(gpuconv
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(gpuconv PRIVATE fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(gpuconv PROPERTIES POSITION_INDEPENDENT_CODE ON)

# For the project's own tests and benchmarks, which reach below the public API.
add_library(gpuconv-internal INTERFACE)
target_include_directories(gpuconv-internal INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(gpuconv-internal INTERFACE gpuconv fmt::fmt Threads::Threads)

add_subdirectory(backend)
