#pragma once

#include "fusion/problem/line.hpp"

#include <functional>

namespace gpuconv::fusion {

/// Consecutive terms of a line that come from evenly spaced elements of its array. With three elements and
/// `Boundary::Reflect`, terms -2 to 4 are three stretches: elements 1 0, then 0 1 2, then 2 1.
struct Stretch {
    Interval terms;
    std::int64_t element = 0; ///< The element that gives the first term.
    int step = 1; ///< From one term's element to the next one's: 1 or -1, or 0 if an element repeats.
    bool isOddSide = false;  ///< The terms change sign in an odd entry.
    bool isConstant = false; ///< The terms are the boundary's constant, and have no elements.

    /// The range of elements that the terms come from. It is empty for the boundary's constant.
    Interval elements() const;

    /// The part of the stretch that comes from these elements. It may have no terms.
    Stretch from(Interval slab) const;

    bool operator==(const Stretch&) const = default;
};

/// Visits the stretches that make up the given terms of a line, and skips the terms that are zero. This is
/// how the host applies a boundary. Where a line is longer than its period, stretches overlap, and their
/// values add up.
void forEachStretch(const Line& line, Interval terms, const std::function<void(const Stretch&)>& visit);

} // namespace gpuconv::fusion
