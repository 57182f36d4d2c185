#pragma once

#include "files/values.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace gpuconv::cli {

using Bytes = std::vector<std::uint8_t>;

enum class NumberKind { Unsigned, Signed, Float };

struct Range {
    double lowest = 0;
    double highest = 0;
};

/// How a file stores one real number.
struct Encoding {
    NumberKind kind = NumberKind::Float;
    int bits = 32;

    bool operator==(const Encoding&) const = default;

    bool isInteger() const { return kind != NumberKind::Float; }

    /// What one number takes in memory, where an integer of any depth fills 1, 2, 4 or 8 bytes.
    std::size_t bytes() const;

    /// The narrower precision that loses none of the numbers, as far as either does.
    Precision exactPrecision() const;

    /// The least and the greatest integer that both the encoding and a double hold.
    Range integerRange() const;
};

/// Reads numbers in the machine's byte order. Floats may have 16, 32 or 64 bits, or be `long double`.
/// An integer that a double cannot hold exactly is refused.
Values decode(std::span<const std::uint8_t> bytes, Encoding encoding);

/// Writes numbers in the machine's byte order, as integers, floats or doubles. They must be in range.
Bytes encode(const Values& values, Encoding encoding);

/// Turns each number of `width` bytes to the other byte order.
void swapByteOrder(std::span<std::uint8_t> bytes, std::size_t width);

} // namespace gpuconv::cli
