#pragma once

#include "files/array_reader.hpp"

#include <filesystem>
#include <memory>

/// TIFF and BigTIFF, through libtiff.
namespace gpuconv::cli {

/// Pages make a stack or a hyperstack; previews are skipped. A picture's palette is looked up.
/// The reader holds one band of a page at a time: a few strips, or a row of tiles.
std::unique_ptr<ArrayReader> openTiff(const std::filesystem::path& path);

ArrayInfo fitToTiff(ArrayInfo result);

/// The file is a BigTIFF if it may pass 4 GiB.
void writeTiff(const ArrayInfo& info, const Pieces& pieces, const std::filesystem::path& path);

} // namespace gpuconv::cli
