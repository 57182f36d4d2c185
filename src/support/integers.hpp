#pragma once

#include <cstdint>

namespace gpuconv {

/// No array may span more elements than this, nor any grid hold more. Products of a few such numbers with
/// small factors then stay within 64 bits.
inline constexpr std::int64_t maxElements = std::int64_t{1} << 44;

/// For a >= 0 and b > 0.
constexpr std::int64_t ceilDivide(std::int64_t a, std::int64_t b) {
    return (a + b - 1) / b;
}

constexpr std::int64_t roundUp(std::int64_t a, std::int64_t multiple) {
    return ceilDivide(a, multiple) * multiple;
}

/// From 0 to b - 1, for any a and b > 0.
constexpr std::int64_t modulo(std::int64_t a, std::int64_t b) {
    return (a % b + b) % b;
}

/// a * b for a, b >= 0, or `maxElements` + 1 if that is less.
constexpr std::int64_t cappedProduct(std::int64_t a, std::int64_t b) {
    return b != 0 && a > maxElements / b ? maxElements + 1 : a * b;
}

} // namespace gpuconv
