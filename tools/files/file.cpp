#include "files/file.hpp"

#include "support/refuse.hpp"

#include <algorithm>
#include <cerrno>
#include <limits>
#include <system_error>

namespace gpuconv::cli {

void throwSystemError() {
    throw std::system_error(errno, std::generic_category());
}

void requireBytes(std::int64_t promised, std::int64_t available, std::string_view promiser) {
    if (promised > available) {
        refuse("the file is truncated: {} promises {} bytes, but only {} follow", promiser, promised,
               available);
    }
}

InputFile::InputFile(const std::filesystem::path& path)
    : stream_(path, std::ios::binary), size_(static_cast<std::int64_t>(std::filesystem::file_size(path))),
      remaining_(size_) {
    if (!stream_) {
        throwSystemError();
    }
}

Bytes InputFile::read(std::int64_t count, std::string_view promiser) {
    requireBytes(count, remaining_, promiser);
    Bytes bytes(static_cast<std::size_t>(count));
    if (!stream_.read(reinterpret_cast<char*>(bytes.data()), count)) {
        if (stream_.eof()) {
            refuse("the file became shorter while it was read");
        }
        throwSystemError();
    }
    remaining_ -= count;
    return bytes;
}

void InputFile::skip(std::int64_t count, std::string_view promiser) {
    requireBytes(count, remaining_, promiser);
    stream_.seekg(count, std::ios::cur);
    remaining_ -= count;
}

void InputFile::seek(std::int64_t offset, std::string_view promiser) {
    requireBytes(offset, size_, promiser);
    stream_.seekg(offset);
    remaining_ = size_ - offset;
}

std::int64_t unsignedOf(std::span<const std::uint8_t> bytes, std::endian order) {
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        value |= std::uint64_t{bytes[i]} << 8 * (order == std::endian::little ? i : bytes.size() - 1 - i);
    }
    return static_cast<std::int64_t>(
        std::min<std::uint64_t>(value, std::numeric_limits<std::int64_t>::max()));
}

Bytes bytesOfUnsigned(std::uint64_t value, int count, std::endian order) {
    Bytes bytes(count);
    for (int i = 0; i < count; ++i) {
        bytes[order == std::endian::little ? i : count - 1 - i] = static_cast<std::uint8_t>(value >> 8 * i);
    }
    return bytes;
}

void overwrite(const std::filesystem::path& path, std::int64_t offset, std::string_view bytes) {
    std::fstream stream(path, std::ios::binary | std::ios::in | std::ios::out);
    stream.seekp(offset) << bytes;
    stream.close();
    if (!stream) {
        throwSystemError();
    }
}

void writeFile(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write) {
    std::ofstream stream(path, std::ios::binary);
    if (stream) {
        write(stream);
    }
    stream.close();
    if (!stream) {
        throwSystemError();
    }
}

} // namespace gpuconv::cli
