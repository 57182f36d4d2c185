#pragma once

#include "fusion/problem/extent.hpp"

#include <vector>

namespace gpuconv::fusion {

/// How many work-groups a launch has in a call.
///
/// Kernels number their work-groups as if every axis had its bound. A call launches only those that its own
/// lengths need, and each of them first works out which planned work-group it is.
struct GroupCount {
    /// One digit of a work-group's number. It counts tiles of `step` positions along `extent`.
    struct Digit {
        Extent extent;
        std::int64_t step = 1;

        std::int64_t planned = 1; ///< How many values the digit has at the bounds, in one slice of the batch.

        /// The positions of the call's number for each count of the digit.
        std::int64_t hop() const { return step * extent.divisor; }
    };

    GroupCount() = default;

    /// A count that no call changes.
    explicit GroupCount(std::int64_t groups) : perIndex(groups) {}

    /// The digits come the fastest first. If only the items of the batch are variable, and they are not the
    /// slowest digit, all planned work-groups are launched. That spares an ordinary plan any division.
    explicit GroupCount(std::vector<Digit> fastestFirst);

    /// `numbers` has the call's numbers, and `items` is how many items this launch takes.
    std::int64_t in(const CallNumbers& numbers, std::int64_t items) const;

    /// Whether a call with fewer items launches fewer work-groups.
    bool hasItemDigit() const;

    /// Makes the work-groups of a ragged batch follow each item's own length, if the digits allow that.
    void packItems();

    /// Each combination of the digits has `perIndex` work-groups, and the launch has `extra` more.
    std::int64_t perIndex = 1;
    std::vector<Digit> digits;
    std::int64_t extra = 0;

    /// The two digits that a packed ragged batch counts as one, in *slots*: the tiles along the ragged axis,
    /// and the items. With tiles of h positions, item i starts at slot i + (the positions before it) / h.
    /// That leaves each item enough slots and at most one too many, with no table of its own for each plan.
    struct Packing {
        std::size_t tiles = 0;
        std::size_t items = 0;
    };

    std::optional<Packing> packing;
};

} // namespace gpuconv::fusion
