#pragma once

#include "files/array_reader.hpp"

#include <filesystem>
#include <memory>

namespace gpuconv::cli {

/// Opens a sound through libsndfile. Not every codec can seek, so it is quick only to read on, or to read
/// again what was read last. To go further back, the reader starts over.
std::unique_ptr<ArrayReader> openSound(const std::filesystem::path& path);

} // namespace gpuconv::cli
