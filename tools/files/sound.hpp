#pragma once

#include "files/array.hpp"

#include <filesystem>

/// WAV and FLAC, through libsndfile.
namespace gpuconv::cli {

Array readSound(const std::filesystem::path& path);

/// A result without a sample rate gets 48 kHz.
ArrayInfo fitToWav(ArrayInfo result);
ArrayInfo fitToFlac(ArrayInfo result);

void writeWav(const Array& array, const std::filesystem::path& path);
void writeFlac(const Array& array, const std::filesystem::path& path);

} // namespace gpuconv::cli
