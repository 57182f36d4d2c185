#pragma once

#include "fusion/codegen/position.hpp"
#include "fusion/plan/pass.hpp"

#include <functional>

namespace gpuconv::fusion {

/// Where one thread's butterfly lies. Every address, twiddle exponent and bound is a weighted sum of its
/// digits.
class ThreadCoord {
public:
    using Weights = std::function<std::int64_t(int digit)>;

    /// `butterfly` counts within the tile of work-group `group`. The launch's slice of the batch starts with
    /// `firstItem`.
    ThreadCoord(const Pass& pass, const Stage& stage, ir::Value firstItem, ir::Value group,
                ir::Value butterfly)
        : pass_(pass), stage_(stage), firstItem_(firstItem), group_(group), butterfly_(butterfly),
          turn_(builder().integer(0)) {}

    ir::Builder& builder() const { return *group_.builder; }
    const Stage& stage() const { return stage_; }

    /// The same butterfly in a turn of the pass's loop, or in the channels that a thread mixes.
    ThreadCoord inTurn(ir::Value turn) const;
    ThreadCoord inChannels(int input, int output) const;

    /// The sum for value k of the butterfly, with digits counted within the tile, or within the whole grid.
    ir::Value sumInTile(const Weights& weights, std::int64_t k) const;
    ir::Value sum(const Weights& weights, std::int64_t k) const;

    /// Along an axis of the grid; 0 along the axis -1.
    Position position(int axis, std::int64_t k) const;

    /// The same, but the frequency along an axis that has been transformed.
    Position frequency(int axis, std::int64_t k) const;

    /// The part of the position that is less significant than the butterfly's digit.
    ir::Value twiddleOffset() const;

    /// False where a ragged tile or run hangs over the end of the grid, along any digit but that of the
    /// items.
    ir::Value isOnGrid() const;

private:
    Position along(int axis, std::int64_t k, std::int64_t Digit::* weightOf) const;

    const Pass& pass_;
    const Stage& stage_;
    ir::Value firstItem_;
    ir::Value group_;
    ir::Value butterfly_;
    ir::Value turn_;
    int input_ = 0;
    int output_ = 0;
};

} // namespace gpuconv::fusion
