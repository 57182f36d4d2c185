#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

/// What libsndfile neither reads nor writes of a FLAC file's metadata (RFC 9639).
namespace gpuconv::cli {

struct FlacMetadata {
    int bits = 0;
    std::optional<std::uint32_t> channelMask = {};
};

/// Empty for a file of another format.
std::optional<FlacMetadata> readFlacMetadata(const std::filesystem::path& path);

/// A channel mask is a named field among the comments, where libsndfile writes only names of its own. A file
/// that is written with this text as its `SF_STR_COMMENT` has room for the field.
std::string roomForFlacChannelMask();

/// Fills that room.
void setFlacChannelMask(const std::filesystem::path& path, std::uint32_t mask);

} // namespace gpuconv::cli
