#pragma once

#include "files/encoding.hpp"

#include <cstdint>
#include <filesystem>
#include <optional>

/// The chunks of WAV, RF64, Wave64, AIFF, 8SVX and CAF, and the header of AU. libsndfile reads whatever
/// samples such a file has, and does not say whether its header promised more or fewer.
namespace gpuconv::cli {

/// Bytes to read in place of those that a file has at `offset`.
struct Patch {
    std::int64_t offset = 0;
    Bytes bytes;
};

/// Refuses a file that ends before its samples do. Files of other formats pass.
///
/// A program that writes to a pipe cannot go back to fill in the length of the samples, and leaves a
/// placeholder. They then run to the end of the file, and the result is a patch with their true length.
std::optional<Patch> checkSampleLength(const std::filesystem::path& path);

/// Sets the channel mask of an extensible WAV or RF64 file. libsndfile writes only masks that give every
/// channel a speaker.
void setWavChannelMask(const std::filesystem::path& path, std::uint32_t mask);

} // namespace gpuconv::cli
