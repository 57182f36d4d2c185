#pragma once

#include "files/encoding.hpp"

#include <bit>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <span>
#include <string_view>

namespace gpuconv::cli {

/// Throws the error that `errno` names.
[[noreturn]] void throwSystemError();

/// Refuses a file of which `available` bytes cannot hold what `promiser` says they do.
void requireBytes(std::int64_t promised, std::int64_t available, std::string_view promiser);

/// A file that is open for reading. No read allocates more than the file holds.
class InputFile {
public:
    explicit InputFile(const std::filesystem::path& path);

    std::int64_t size() const { return size_; }
    std::int64_t remaining() const { return remaining_; }

    /// `promiser` names the part of the file that says that `count` bytes follow.
    Bytes read(std::int64_t count, std::string_view promiser);
    void skip(std::int64_t count, std::string_view promiser);

    /// Goes to `offset` bytes from the start.
    void seek(std::int64_t offset, std::string_view promiser);

private:
    std::ifstream stream_;
    std::int64_t size_;
    std::int64_t remaining_;
};

/// An unsigned integer, saturated at the largest `int64_t`.
std::int64_t unsignedOf(std::span<const std::uint8_t> bytes, std::endian order = std::endian::little);

Bytes bytesOfUnsigned(std::uint64_t value, int count, std::endian order);

inline std::string_view textOf(std::span<const std::uint8_t> bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Creates or overwrites a file, and throws unless all that `write` puts in the stream reaches it.
void writeFile(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);

/// Replaces some bytes of a file.
void overwrite(const std::filesystem::path& path, std::int64_t offset, std::string_view bytes);

} // namespace gpuconv::cli
