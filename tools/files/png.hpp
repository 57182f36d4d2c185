#pragma once

#include "files/array.hpp"

#include <filesystem>

/// PNG, through libpng.
namespace gpuconv::cli {

/// A palette is looked up. Alpha is a colour like the others.
Array readPng(const std::filesystem::path& path);

ArrayInfo fitToPng(ArrayInfo result);

void writePng(const Array& array, const std::filesystem::path& path);

} // namespace gpuconv::cli
