#pragma once

#include <cstdint>
#include <optional>

namespace gpuconv::fusion {

/// How many positions there are along an axis: a bound that kernels are compiled for, and perhaps one of a
/// call's numbers (see call_numbers.hpp) that gives fewer at run time. Only the batch has such a number.
struct Extent {
    std::int64_t bound = 1;

    /// Which of the call's numbers gives the extent. If there is none, the extent is always `bound`.
    std::optional<int> number;

    /// The positions for each count of that number. When a batch of 8 items is merged with an inner axis of
    /// 3, the bound is 24 and `perCount` is 3.
    std::int64_t perCount = 1;

    bool isVariable() const { return number.has_value(); }

    /// The most that the call's number may be.
    std::int64_t largestCount() const { return bound / perCount; }

    /// The positions when the call's number is `count`.
    std::int64_t at(std::int64_t count) const { return isVariable() ? count * perCount : bound; }

    /// The extent of this axis merged with a fixed one that lies inside it.
    Extent times(std::int64_t inner) const {
        return {bound * inner, number, isVariable() ? perCount * inner : 1};
    }

    /// An extent with another bound, which the same number gives.
    Extent withBound(std::int64_t other) const { return {other, number, perCount}; }

    /// An extent that is always this bound, whatever a call gives.
    Extent fixed() const { return {bound}; }

    bool operator==(const Extent&) const = default;
};

} // namespace gpuconv::fusion
