#pragma once

#include "fft/twiddles.hpp"
#include "fusion/plan/array_view.hpp"
#include "fusion/problem/call_numbers.hpp"
#include "ir/kernel.hpp"
#include "support/integers.hpp"

#include <memory>
#include <optional>

namespace gpuconv::fusion {

constexpr ir::Scalar scalarOf(Type type) {
    return isDouble(type) ? ir::Scalar::Float64 : ir::Scalar::Float32;
}

/// The work-groups of a launch: `perTile` for each tile of `tileWidth` positions along an extent, and `extra`
/// more. If the extent is fixed, all of them run however few the items.
struct GroupCount {
    std::int64_t perTile = 1;
    Extent along;
    std::int64_t tileWidth = 1;
    std::int64_t extra = 0;

    std::int64_t forItems(std::int64_t items) const {
        return extra + perTile * ceilDivide(along.at(items), tileWidth);
    }
};

inline constexpr std::size_t mostArguments = 33;

inline ir::Buffer countersBuffer(std::int64_t count) {
    return {
        .name = "counters", .scalar = ir::Scalar::Int32, .spanBytes = count * ir::bytesOf(ir::Scalar::Int32)};
}

/// A kernel, and how to launch it.
struct Launch {
    std::shared_ptr<const ir::Kernel> kernel;
    GroupCount groups;
    std::vector<Argument> arguments;
    std::vector<int> numbers; ///< Those of the call that it takes.

    // As in `Pass`.
    std::int64_t sliceItems = 0;
    bool opensSlice = false;

    int entry = 0; ///< The value of `entryNumber`.
};

/// Launches that run in order, and the table that they share.
struct Program {
    Type type = Type::ComplexFloat32; ///< Of the table.
    std::vector<Launch> launches;
    fft::TwiddleTable twiddles;

    /// Sets the counters of relays to 0. They need that only once, since a relay leaves them so.
    std::optional<Launch> clearing;

    std::int64_t workspaceBytes = 0;
    std::int64_t counterBytes = 0; ///< At the end of the workspace.

    /// These run once, before any call, and together write `chirpBytes` of spectra that the launches read.
    std::vector<Program> chirpSetups;
    std::int64_t chirpBytes = 0;
};

} // namespace gpuconv::fusion
