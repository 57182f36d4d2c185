#pragma once

#include "ir/arithmetic.hpp"
#include "support/interval.hpp"

namespace gpuconv::fusion {

/// An integer index in a kernel, with bounds that are known on the host. A comparison that the bounds decide
/// is a constant, which removes most guards. The bounds need only hold in the threads that use the index, so
/// they are tighter than the range that `ir::Builder` tracks.
struct Position {
    ir::Value value;
    Interval bounds;

    ir::Value isBelow(std::int64_t bound) const;
    ir::Value isAtLeast(std::int64_t bound) const;
    ir::Value isWithin(Interval interval) const;

    /// The same index with its bounds narrowed to `interval`, for use only in threads where it lies within
    /// that.
    Position given(Interval interval) const { return {value, intersection(bounds, interval)}; }

    Position operator+(std::int64_t shift) const { return {value + shift, bounds + shift}; }
    Position operator+(const Position& other) const { return {value + other.value, bounds + other.bounds}; }
    Position operator-() const { return {-value, -bounds}; }
    Position operator*(std::int64_t factor) const;

    /// The index divided by a positive number and rounded down, even if the index is negative.
    Position operator/(std::int64_t divisor) const;

    /// The index modulo `period`: from 0 to `period` - 1, even if the index is negative.
    Position modulo(std::int64_t period) const;
};

Position constantPosition(ir::Builder& builder, std::int64_t value);
Position select(ir::Value condition, const Position& ifTrue, const Position& ifFalse);

} // namespace gpuconv::fusion
