#pragma once

#include "files/array.hpp"

#include <filesystem>

/// NumPy's .npy format, versions 1 to 3.
namespace gpuconv::cli {

Array readNpy(const std::filesystem::path& path);

/// A result keeps the precision that it was computed in.
ArrayInfo fitToNpy(ArrayInfo result);

void writeNpy(const ArrayInfo& info, const Pieces& pieces, const std::filesystem::path& path);

} // namespace gpuconv::cli
