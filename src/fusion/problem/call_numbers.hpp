#pragma once

#include "support/element_type.hpp"
#include "support/interval.hpp"

#include <limits>
#include <optional>

namespace gpuconv::fusion {

/// Each call passes a short list of integers, its *numbers*, to the kernels. The first is how many items of
/// the batch it takes, and the rest are the words of its operations' parameters. A number is known by its
/// index in that list.
inline constexpr int mostNumbers = 16;
inline constexpr int itemsNumber = 0;

/// Without 64-bit integers, a parameter that has no bound of its own must stay within this magnitude. Its
/// sums with indices and with other parameters then fit in 32 bits.
inline constexpr std::int64_t narrowParameter = std::int64_t{1} << 28;

/// The values that an integer parameter may have: those of its type, or from 0 to `highest` for a count.
inline Interval valuesOfParameter(Type type, std::optional<std::int64_t> highest, bool hasInt64) {
    const Interval values = highest ? Interval{0, *highest} : valuesOf(type);
    const bool isBounded = highest && *highest <= std::numeric_limits<std::int32_t>::max();
    return hasInt64 || isBounded ? values : intersection(values, {-narrowParameter, narrowParameter});
}

/// The launch of a slice gets the slice's first item as a further number, after those of the call. The number
/// at `itemsNumber` is then the end of that slice.
inline constexpr int firstItemNumber = mostNumbers;

/// A pass that is launched once for each entry of a matrix finds the entry in this number. The launch gives
/// it, not the call.
inline constexpr int entryNumber = firstItemNumber + 1;

} // namespace gpuconv::fusion
