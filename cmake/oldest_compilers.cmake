# An older compiler would stop deep in the standard library's ranges, with errors that do not name the cause.
set(oldest_GNU 11)
set(oldest_Clang 16)
set(oldest_AppleClang 16)
set(oldest_MSVC 19.30)

set(oldest ${oldest_${CMAKE_CXX_COMPILER_ID}})
if(oldest AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS oldest)
    message(FATAL_ERROR
        "${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}, which is too old to build "
        "gpuconv. It needs GCC ${oldest_GNU}, Clang ${oldest_Clang}, Xcode ${oldest_AppleClang} or Visual Studio 2022, "
        "or later. Name another compiler with CXX or -DCMAKE_CXX_COMPILER, in a new build folder.")
endif()
