#pragma once

#include "backend/backend.hpp"

#include <algorithm>
#include <vector>

namespace gpuconv::backend::reference {

/// Host memory that knows which of its bytes have been written. The others are poisoned: they read as NaN, or
/// as -1 in a signed integer.
class CheckedMemory : public Memory {
public:
    explicit CheckedMemory(std::int64_t bytes) : bytes_(bytes, poison), written_(bytes) {}

    bool contains(std::int64_t offset, std::int64_t size) const {
        return offset >= 0 && offset + size <= std::ssize(bytes_);
    }

    bool isWritten(std::int64_t offset, std::int64_t size) const {
        const auto first = written_.begin() + offset;
        return std::all_of(first, first + size, [](std::uint8_t written) { return written != 0; });
    }

    const std::byte* read(std::int64_t offset) const { return bytes_.data() + offset; }

    /// Marks bytes as written, and gives their address for the caller to fill. It is const because a
    /// `Binding` points to const `Memory`, whose contents kernels still change.
    std::byte* write(std::int64_t offset, std::int64_t size) const {
        std::fill_n(written_.begin() + offset, size, 1);
        return bytes_.data() + offset;
    }

    /// Marks bytes as unwritten and poisons them, as they were when the memory was new.
    void forget(std::int64_t offset, std::int64_t size) const {
        std::fill_n(written_.begin() + offset, size, 0);
        std::fill_n(bytes_.begin() + offset, size, poison);
    }

private:
    static constexpr std::byte poison{0xFF};

    mutable std::vector<std::byte> bytes_;
    mutable std::vector<std::uint8_t> written_;
};

} // namespace gpuconv::backend::reference
