# Defines SndFile::sndfile. Debian and Ubuntu ship libsndfile with a pkg-config file but no CMake package.

find_package(SndFile CONFIG QUIET)
if(SndFile_FOUND)
    return()
endif()

find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
    pkg_check_modules(PC_SndFile QUIET IMPORTED_TARGET GLOBAL sndfile)
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(SndFile REQUIRED_VARS PC_SndFile_FOUND VERSION_VAR PC_SndFile_VERSION)

if(SndFile_FOUND AND NOT TARGET SndFile::sndfile)
    add_library(SndFile::sndfile ALIAS PkgConfig::PC_SndFile)
endif()
