#pragma once

#include "support/integers.hpp"

#include <algorithm>
#include <cstdint>

namespace gpuconv {

/// The integers from `low` to `high`, both included. The interval is empty if `high` is less than `low`.
struct Interval {
    std::int64_t low = 0;
    std::int64_t high = 0;

    /// Stands for all integers. It is so wide that `isBounded` stays false after a shift by any index.
    static constexpr Interval everything() { return {-(std::int64_t{1} << 60), std::int64_t{1} << 60}; }

    constexpr std::int64_t size() const { return std::max<std::int64_t>(high - low + 1, 0); }
    constexpr bool isEmpty() const { return high < low; }
    constexpr bool isBounded() const { return size() < everything().high; }
    constexpr bool contains(Interval other) const {
        return other.isEmpty() || (low <= other.low && other.high <= high);
    }

    /// Interval arithmetic: the result holds every negation, sum or difference of the operands' members.
    constexpr Interval operator-() const { return {-high, -low}; }
    constexpr Interval operator+(std::int64_t shift) const { return {low + shift, high + shift}; }
    constexpr Interval operator+(Interval other) const { return {low + other.low, high + other.high}; }
    constexpr Interval operator-(Interval other) const { return *this + -other; }

    bool operator==(const Interval&) const = default;
};

constexpr Interval intersection(Interval a, Interval b) {
    return {std::max(a.low, b.low), std::min(a.high, b.high)};
}

/// The shortest interval that contains both.
constexpr Interval hull(Interval a, Interval b) {
    if (a.isEmpty() || b.isEmpty()) {
        return a.isEmpty() ? b : a;
    }
    return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

/// The integers k for which `step` * k lies in an interval: the multiples of 3 in [-4, 7] give [-1, 2].
constexpr Interval multiplesIn(Interval interval, std::int64_t step) {
    return {ceilingOf(interval.low, step), floorOf(interval.high, step)};
}

/// Splits the integers from 0 to extent - 1 into `parts` consecutive intervals, and gives the one numbered
/// `part`. The first ones are longer by at most 1: 10 in 3 parts gives 0 to 3, 4 to 6 and 7 to 9.
constexpr Interval evenPart(std::int64_t extent, std::int64_t parts, std::int64_t part) {
    const auto startOf = [&](std::int64_t p) { return extent / parts * p + std::min(p, extent % parts); };
    return {startOf(part), startOf(part + 1) - 1};
}

} // namespace gpuconv
