#pragma once

#include "files/array_reader.hpp"

#include <filesystem>
#include <memory>

/// NumPy's .npy format, versions 1 to 3.
namespace gpuconv::cli {

std::unique_ptr<ArrayReader> openNpy(const std::filesystem::path& path);

/// A result keeps the precision that it was computed in.
ArrayInfo fitToNpy(ArrayInfo result);

void writeNpy(const ArrayInfo& info, const Pieces& pieces, const std::filesystem::path& path);

} // namespace gpuconv::cli
