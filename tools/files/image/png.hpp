#pragma once

#include "files/array.hpp"

#include <filesystem>

/// PNG, through libpng.
namespace gpuconv::cli {

/// A palette is looked up, and a transparent colour becomes alpha. An animation is refused.
Array readPng(const std::filesystem::path& path);

ArrayInfo fitToPng(ArrayInfo result);

void writePng(const ArrayInfo& info, Bytes samples, const std::filesystem::path& path);

} // namespace gpuconv::cli
