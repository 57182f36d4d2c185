#pragma once

#include "support/integers.hpp"

#include <array>
#include <string_view>

namespace gpuconv::fusion {

/// The memory that a launch can be given.
enum class BufferRole { Input, Filter, Output, Workspace, Spectrum, Twiddles, Chirps, Arrays, Counters };
inline constexpr int bufferRoleCount = 9;

/// The memory that one of a kernel's buffers is bound to.
struct Argument {
    BufferRole role = BufferRole::Input;

    /// Which buffer, where a slot has several. In the workspace it is the number of a temporary, until the
    /// program is lowered; then it is 0, and `byteOffset` says where that temporary lies.
    int part = 0;
    std::int64_t byteOffset = 0;

    bool operator==(const Argument&) const = default;
};

/// Device memory is cached in lines, and moves in sectors.
inline constexpr std::int64_t lineBytes = 128;
inline constexpr std::int64_t sectorBytes = 32;

/// As plans are described, and as kernels name their buffers.
inline std::string_view nameOf(BufferRole role) {
    constexpr std::array<std::string_view, bufferRoleCount> names{
        "input", "taps", "output", "workspace", "spectrum", "twiddles", "chirps", "array", "counters"};
    return names[static_cast<int>(role)];
}

} // namespace gpuconv::fusion
