#pragma once

#include "files/encoding.hpp"

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <span>
#include <string_view>

namespace gpuconv::cli {

/// Refuses a file of which `available` bytes cannot hold what `promiser` says they do.
void requireBytes(std::int64_t promised, std::int64_t available, std::string_view promiser);

/// A file that is read from front to back. No read allocates more than the file holds.
class InputFile {
public:
    explicit InputFile(const std::filesystem::path& path);

    std::int64_t remaining() const { return remaining_; }

    /// `promiser` names the part of the file that says that `count` bytes follow.
    Bytes read(std::int64_t count, std::string_view promiser);
    void skip(std::int64_t count, std::string_view promiser);

private:
    std::ifstream stream_;
    std::int64_t remaining_;
};

/// An unsigned integer, saturated at the largest `int64_t`.
std::int64_t littleEndian(std::span<const std::uint8_t> bytes);

inline std::string_view textOf(std::span<const std::uint8_t> bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Creates or overwrites a file, and throws unless all that `write` puts in the stream reaches it.
void writeFile(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);

} // namespace gpuconv::cli
