#pragma once

#include "support/integers.hpp"

#include <array>
#include <string_view>

namespace gpuconv::fusion {

/// The kinds of memory that a launch can be given. `Filter` holds the taps, and `Spectrum` the filter's
/// stored spectrum. `Chirps` holds the spectra of chirps, `Arrays` are the further arrays that operations
/// read or write, and `Counters` are those that the work-groups of a relay wait on. `Items` is the table of a
/// ragged batch.
enum class BufferRole {
    Input,
    Filter,
    Output,
    Workspace,
    Spectrum,
    Twiddles,
    Chirps,
    Arrays,
    Counters,
    Items
};
inline constexpr int bufferRoleCount = 10;

/// The memory that one of a kernel's buffers is bound to.
struct Argument {
    BufferRole role = BufferRole::Input;

    /// Which buffer, where a role has several, such as one for each channel. In the workspace it is the
    /// number of a temporary, until the program is lowered; then it is 0, and `byteOffset` says where that
    /// temporary lies.
    int part = 0;
    std::int64_t byteOffset = 0;

    bool operator==(const Argument&) const = default;
};

/// Device memory is cached in lines, and moves in sectors.
inline constexpr std::int64_t cacheLineBytes = 128;
inline constexpr std::int64_t sectorBytes = 32;

/// The name of a role in the descriptions of plans, and in the buffer names of kernels.
inline std::string_view nameOf(BufferRole role) {
    constexpr std::array<std::string_view, bufferRoleCount> names{
        "input",    "taps",   "output", "workspace", "spectrum",
        "twiddles", "chirps", "array",  "counters",  "itemTable"};
    return names[static_cast<int>(role)];
}

} // namespace gpuconv::fusion
