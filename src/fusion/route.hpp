#pragma once

#include "fusion/grid.hpp"
#include "fusion/pass.hpp"
#include "fusion/schedule.hpp"

#include <span>

namespace gpuconv::fusion {

/// How far the forward transform has come along each axis.
struct Progress {
    explicit Progress(const std::vector<std::int64_t>& lengths)
        : bins(lengths.size(), 1), remaining(lengths) {}

    void advance(std::span<const Factor> factors);

    std::vector<std::int64_t> bins;      ///< The product of the bins of the factors that are done.
    std::vector<std::int64_t> remaining; ///< The product of the other factors.
};

/// The part that a pass plays for its factors.
enum class Role {
    Forward,
    Convolve, ///< The last factors: forward, multiply and inverse.
    Inverse,
    Prepare, ///< The last factors of the kernel's transform.
};

/// The arrays that a chain of passes moves through.
struct Route {
    const Grid& grid;
    Type type; ///< Of arithmetic.
    ArrayView source;
    ArrayView between; ///< All passes but the outermost work in place here.
    ArrayView sink;

    /// The pass that takes `factors` next, for one line. It skips the lines that are all padding or all
    /// cropped.
    Pass pass(const Progress& before, std::span<const Factor> factors, Role role) const;
};

/// Rows that are long enough are padded to whole sectors or cache lines, because writing a part of one is
/// slow.
ArrayView workspaceView(Type type, std::vector<std::int64_t> extents);

/// A dense row-major array.
ArrayView denseView(Slot slot, Type type, std::span<const std::int64_t> extents);

/// Widens a pass's tile to at most `lines` lines, first along the digits that are nearest to contiguous, and
/// sets the order in which threads and work-groups take it.
void tile(Pass& pass, std::int64_t lines);

} // namespace gpuconv::fusion
