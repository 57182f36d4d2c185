#pragma once

#include "files/array.hpp"

#include <filesystem>

/// TIFF and BigTIFF, through libtiff.
namespace gpuconv::cli {

/// Pages make a stack or a hyperstack; previews are skipped. A picture's palette is looked up.
Array readTiff(const std::filesystem::path& path);

ArrayInfo fitToTiff(ArrayInfo result);

void writeTiff(const ArrayInfo& info, Bytes samples, const std::filesystem::path& path);

} // namespace gpuconv::cli
