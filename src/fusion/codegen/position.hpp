#pragma once

#include "ir/arithmetic.hpp"
#include "support/interval.hpp"

namespace gpuconv::fusion {

/// An index, with bounds that decide most guards while the kernel is built. They need only hold in the
/// threads that use it, so they are tighter than the builder's own.
struct Position {
    ir::Value value;
    Interval bounds;

    ir::Value isBelow(std::int64_t bound) const;
    ir::Value isAtLeast(std::int64_t bound) const;
    ir::Value isWithin(Interval interval) const;

    /// In the threads where it is within the interval.
    Position given(Interval interval) const { return {value, intersection(bounds, interval)}; }

    Position operator+(std::int64_t shift) const { return {value + shift, bounds + shift}; }
    Position operator+(const Position& other) const { return {value + other.value, bounds + other.bounds}; }
    Position operator-() const { return {-value, -bounds}; }
    Position operator*(std::int64_t factor) const;

    /// From 0 to period - 1, whatever its sign.
    Position modulo(std::int64_t period) const;
};

Position constantPosition(ir::Builder& builder, std::int64_t value);
Position select(ir::Value condition, const Position& ifTrue, const Position& ifFalse);

} // namespace gpuconv::fusion
