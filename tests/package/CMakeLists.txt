# all_packages.sh checks the other kinds. It builds the library five times, so ctest leaves it out.
if(NOT GPUCONV_INSTALL OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    return()
endif()

# The library's own objects show what a shared one exports, whichever kind is built.
add_library(gpuconv-as-shared SHARED $<TARGET_OBJECTS:gpuconv>)
target_link_libraries(gpuconv-as-shared PRIVATE $<TARGET_PROPERTY:gpuconv,LINK_LIBRARIES>)
gpuconv_export_only_api(gpuconv-as-shared)

add_test(NAME package
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/this_build.sh ${PROJECT_BINARY_DIR} $<TARGET_FILE:gpuconv-as-shared>)
set_tests_properties(package PROPERTIES ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS}")
