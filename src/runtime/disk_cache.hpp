#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace gpuconv::runtime {

/// The folder of the disk cache: the one that `GPUCONV_CACHE` names, or by default "gpuconv" in the user's
/// cache folder. Empty if that variable says "off", or if the user has no cache folder.
std::optional<std::filesystem::path> diskCacheFolder();

/// A map from strings to strings on disk, with one file for each entry. Threads and processes share it
/// without locks.
///
/// A file holds its whole key and a checksum, so a damaged one or a collision of names is a miss. A folder
/// that cannot be read or written is no error. Files that are not entries are never touched.
class DiskCache {
public:
    static constexpr std::uint64_t defaultCapacity = 256 << 20;

    /// The least recently used entries are deleted to keep the folder within `capacity` bytes. Each further
    /// process that writes at the same time can exceed that by a sixteenth.
    explicit DiskCache(std::filesystem::path folder, std::uint64_t capacity = defaultCapacity);

    std::optional<std::string> find(std::string_view key) const;
    void store(std::string_view key, std::string_view value);

private:
    /// The bytes that may be written between two scans of the folder for entries to delete. The first `store`
    /// also scans it.
    std::uint64_t trimInterval() const { return capacity_ / 16; }

    void trim() const;

    std::filesystem::path folder_;
    std::uint64_t capacity_;
    std::atomic<std::uint64_t> writtenSinceTrim_;
};

} // namespace gpuconv::runtime
