find_package(CLI11 2.1 QUIET)
find_package(SndFile 1.1 QUIET)
find_package(PNG 1.6 QUIET)
find_package(TIFF 4.5 QUIET)

set(missing "")
foreach(package CLI11 SndFile PNG TIFF)
    if(NOT ${package}_FOUND)
        list(APPEND missing ${package})
    endif()
endforeach()
if(missing)
    list(JOIN missing ", " missing)
    message(STATUS "The gpuconv command is left out. Not found: ${missing}. "
                   "It needs CLI11 2.1, libsndfile 1.1, libpng 1.6 and libtiff 4.5, or later ones.")
    return()
endif()

# Arrays in files. This part uses only the library's headers.
add_library(gpuconv-files STATIC
    files/encoding.cpp
    files/file.cpp
    files/formats.cpp
    files/image_size.cpp
    files/npy.cpp
    files/npy_header.cpp
    files/png.cpp
    files/quantize.cpp
    files/replacement.cpp
    files/sound.cpp
    files/sound_blocks.cpp
    files/sound_reader.cpp
    files/tiff_file.cpp
    files/tiff_page.cpp
    files/tiff_reader.cpp
    files/tiff_writer.cpp
    files/values.cpp
    files/wav_chunks.cpp
    support/shapes.cpp)
target_include_directories(gpuconv-files PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(gpuconv-files PUBLIC fmt::fmt SndFile::sndfile PNG::PNG TIFF::TIFF)

add_executable(gpuconv-cli
    commands/check.cpp
    commands/convolve.cpp
    commands/devices.cpp
    commands/matrix_layout.cpp
    commands/open_device.cpp
    commands/pairing.cpp
    commands/plan.cpp
    commands/spectrogram.cpp
    commands/tune.cpp
    commands/warnings.cpp
    support/progress_bar.cpp
    main.cpp)
target_link_libraries(gpuconv-cli PRIVATE gpuconv::gpuconv gpuconv-files gpuconv-trials CLI11::CLI11 Threads::Threads)
set_target_properties(gpuconv-cli PROPERTIES OUTPUT_NAME gpuconv)

add_executable(gpuconv-demo-pictures demo/make_pictures.cpp)
target_link_libraries(gpuconv-demo-pictures PRIVATE gpuconv-files)
