#pragma once

#include "fusion/problem/call_numbers.hpp"
#include "support/integers.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>

namespace gpuconv::fusion {

/// How many positions there are along an axis: a bound that kernels are compiled for, and perhaps one of a
/// call's numbers (see call_numbers.hpp) that gives fewer at run time.
///
/// For the number n, there are ceil((n * `factor` + `extra`) / `divisor`) * `perCount` positions. A full
/// convolution with 5 taps has n + 4 outputs, and ceil((n + 4) / 120) segments of 120 outputs.
struct Extent {
    std::int64_t bound = 1;

    /// Which of the call's numbers gives the extent. If there is none, the extent is always `bound`.
    std::optional<int> number;

    /// When a batch of 8 items is merged with an inner axis of 3, the bound is 24 and `perCount` is 3.
    std::int64_t perCount = 1;
    std::int64_t extra = 0;
    std::int64_t divisor = 1;

    /// The most that the number may be, unless it is `itemsNumber`. If that would give more positions than
    /// `bound`, there are only `bound`.
    std::int64_t highest = 0;
    std::int64_t factor = 1;

    /// The extent that a number from 0 to `bound` gives as it is.
    static Extent givenBy(int number, std::int64_t bound) {
        return {.bound = bound, .number = number, .highest = bound};
    }

    bool isVariable() const { return number.has_value(); }

    /// Whether it counts the items of the batch, which a launch may take a slice at a time.
    bool countsItems() const { return number == itemsNumber; }

    /// The most items that a call may take, if it `countsItems`.
    std::int64_t largestCount() const { return bound / perCount; }

    /// The positions that the number `count` asks for, which may be more than `bound`.
    std::int64_t wantedAt(std::int64_t count) const {
        return ceilDivide(count * factor + extra, divisor) * perCount;
    }

    /// The positions when the call's number is `count`.
    std::int64_t at(std::int64_t count) const {
        return !isVariable() ? bound : countsItems() ? wantedAt(count) : std::min(wantedAt(count), bound);
    }

    std::int64_t in(const CallNumbers& numbers) const { return at(numbers[number.value_or(0)]); }

    /// The extent of this axis merged with a fixed one that lies inside it.
    Extent times(std::int64_t inner) const {
        Extent merged = withBound(bound * inner);
        merged.perCount *= isVariable() ? inner : 1;
        return merged;
    }

    /// An extent of `more` further positions, which may be negative.
    Extent plus(std::int64_t more) const {
        Extent longer = withBound(bound + more);
        longer.extra += isVariable() ? more * divisor : 0;
        return longer;
    }

    /// At least as many positions as lie from the first of these to the last, if those are `spacing` apart.
    Extent spacedBy(std::int64_t spacing) const {
        Extent spread = withBound((bound - 1) * spacing + 1);
        if (divisor == spacing) {
            spread.divisor = 1;
        } else if (isVariable()) {
            spread.factor *= spacing;
            spread.extra = (extra + divisor - 2) * spacing + 1;
        }
        return spread;
    }

    /// How many blocks of `length` cover the positions. `perCount` must be 1, or `length` itself.
    Extent inBlocksOf(std::int64_t length) const {
        Extent blocks = withBound(ceilDivide(bound, length));
        blocks.divisor *= isVariable() && perCount == 1 ? length : 1;
        blocks.perCount = 1;
        return blocks;
    }

    /// An extent with another bound, which the same number gives.
    Extent withBound(std::int64_t other) const {
        return {other, number, perCount, extra, divisor, highest, factor};
    }

    /// An extent that is always this bound, whatever a call gives.
    Extent fixed() const { return {bound}; }

    bool operator==(const Extent&) const = default;
};

} // namespace gpuconv::fusion
