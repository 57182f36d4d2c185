#pragma once

#include <filesystem>

namespace gpuconv::cli {

/// Refuses a WAV file that ends before its samples do. libsndfile would read what is there, and say nothing.
/// Files of other formats pass.
void requireWholeWav(const std::filesystem::path& path);

} // namespace gpuconv::cli
