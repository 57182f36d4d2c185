#pragma once

#include "fusion/pass.hpp"
#include "ir/arithmetic.hpp"

#include <functional>

namespace gpuconv::fusion {

/// A position along an axis, with bounds that decide most guards while the kernel is built.
struct Position {
    ir::Value value;
    std::int64_t low = 0;
    std::int64_t high = 0;

    ir::Value isBelow(std::int64_t bound) const;
    ir::Value isAtLeast(std::int64_t bound) const;
};

/// Where one thread's butterfly lies. Every address, twiddle exponent and bound is a weighted sum of its
/// digits.
class Site {
public:
    using Weights = std::function<std::int64_t(int digit)>;

    /// `butterfly` counts within the tile of work-group `group`.
    Site(const Pass& pass, const Stage& stage, ir::Value group, ir::Value butterfly)
        : pass_(pass), stage_(stage), group_(group), butterfly_(butterfly) {}

    ir::Builder& builder() const { return *group_.builder; }

    /// The sum for value k of the butterfly, with digits counted within the tile, or within the whole grid.
    ir::Value sumInTile(const Weights& weights, std::int64_t k) const;
    ir::Value sum(const Weights& weights, std::int64_t k) const;

    Position position(int axis, std::int64_t k) const;

    /// The part of the position that is less significant than the butterfly's digit.
    ir::Value twiddleOffset() const;

    /// False where a ragged tile hangs over the end of the grid, along any digit but that of the items.
    ir::Value isOnGrid() const;

private:
    const Pass& pass_;
    const Stage& stage_;
    ir::Value group_;
    ir::Value butterfly_;
};

} // namespace gpuconv::fusion
