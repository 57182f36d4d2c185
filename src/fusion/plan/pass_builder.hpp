#pragma once

#include "fusion/plan/grid.hpp"
#include "fusion/plan/pass_work.hpp"
#include "fusion/plan/schedule.hpp"

#include <span>

namespace gpuconv::fusion {

/// How far the forward transform has come along each axis.
struct Progress {
    explicit Progress(const std::vector<std::int64_t>& lengths)
        : bins(lengths.size(), 1), remaining(lengths) {}

    void advance(std::span<const Factor> factors);

    struct Done {
        int axis;
        std::int64_t radix;
        std::int64_t bins;
    };
    void advance(const Done& factor);

    std::vector<Done> done;
    std::vector<std::int64_t> bins;      ///< The product of the bins of the factors that are done.
    std::vector<std::int64_t> remaining; ///< The product of the other factors.
};

/// The values that are still to be transformed together.
double remainingValues(const Progress& progress);

/// The part that a pass plays for its factors.
enum class PassRole {
    Forward,
    Convolve, ///< The last factors: forward, multiply and inverse.
    Inverse,
    Prepare,    ///< The last factors of the kernel's transform.
    Recall,     ///< The inverse of `Prepare`.
    Analyse,    ///< The last factors of a plain transform, into a natural spectrum.
    Synthesise, ///< The inverse of `Analyse`.
    Copy,       ///< From the source to the sink, with a factor of 1.
};

/// The arrays that a chain of passes moves through.
struct PassBuilder {
    const Grid& grid;
    Type type; ///< Of arithmetic.
    ArrayView source;

    /// The passes before the multiply, and those after it, work in place in these. They may be one memory.
    ArrayView before;
    ArrayView after;

    ArrayView sink;

    std::int64_t sliceItems = 0; ///< As in `Pass`.

    /// The pass that takes `factors` next, not yet tiled. It skips the lines that are all padding or all
    /// cropped.
    PassWork pass(const Progress& progress, std::span<const Factor> factors, PassRole role) const;
};

/// The extents of an array between two passes. Axes that are not yet transformed have only the live positions
/// of `end`.
std::vector<std::int64_t> extentsAt(const Grid& grid, const Progress& progress, const ArrayView& end);

/// Rows that are long enough are padded to whole sectors or cache lines, because writing a part of one is
/// slow.
ArrayView workspaceView(Type type, std::vector<std::int64_t> extents);

/// A dense row-major array.
ArrayView denseView(BufferRole role, Type type, std::span<const std::int64_t> extents);

} // namespace gpuconv::fusion
