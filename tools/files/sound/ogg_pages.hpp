#pragma once

#include <filesystem>

namespace gpuconv::cli {

/// Refuses an Ogg file that breaks off, or that has several sounds in a row. libsndfile would read a part of
/// either, and report no error.
void requireOneWholeOggStream(const std::filesystem::path& path);

} // namespace gpuconv::cli
