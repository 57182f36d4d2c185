#pragma once

#include "files/array.hpp"

#include <filesystem>

/// Writes WAV and FLAC, through libsndfile.
namespace gpuconv::cli {

/// A result without a sample rate gets 48 kHz.
ArrayInfo fitToWav(ArrayInfo result);
ArrayInfo fitToFlac(ArrayInfo result);

void writeWav(const ArrayInfo& info, const Pieces& pieces, const std::filesystem::path& path);
void writeFlac(const ArrayInfo& info, const Pieces& pieces, const std::filesystem::path& path);

} // namespace gpuconv::cli
