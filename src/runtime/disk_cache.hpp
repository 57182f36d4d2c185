#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace gpuconv::runtime {

/// The folder that `GPUCONV_CACHE` names, or nothing if it says "off"; else "gpuconv" in the user's cache
/// folder.
std::optional<std::filesystem::path> diskCacheFolder();

/// Values by key, one file each, shared among threads and processes without locks.
///
/// A file holds its whole key and a checksum, so a damaged one or a collision of names is a miss. A folder
/// that cannot be read or written is no error. Files that are not entries are never touched.
class DiskCache {
public:
    static constexpr std::uint64_t defaultCapacity = 256 << 20;

    /// The entries used longest ago are deleted to stay within `capacity` bytes. Each further writer at the
    /// same time can add a sixteenth to that.
    explicit DiskCache(std::filesystem::path folder, std::uint64_t capacity = defaultCapacity);

    std::optional<std::string> find(std::string_view key) const;
    void store(std::string_view key, std::string_view value);

private:
    /// The folder is scanned only by the first `store` and after each so many bytes written.
    std::uint64_t trimInterval() const { return capacity_ / 16; }

    void trim() const;

    std::filesystem::path folder_;
    std::uint64_t capacity_;
    std::atomic<std::uint64_t> writtenSinceTrim_;
};

} // namespace gpuconv::runtime
