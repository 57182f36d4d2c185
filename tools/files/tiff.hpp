#pragma once

#include "files/array.hpp"

#include <filesystem>

/// TIFF and BigTIFF, through libtiff.
namespace gpuconv::cli {

/// Pages make a stack; previews are skipped. A palette is looked up, and zero is always black.
Array readTiff(const std::filesystem::path& path);

ArrayInfo fitToTiff(ArrayInfo result);

void writeTiff(const Array& array, const std::filesystem::path& path);

} // namespace gpuconv::cli
