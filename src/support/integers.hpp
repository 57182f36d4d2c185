#pragma once

#include <cstdint>

namespace gpuconv {

/// No array may span more elements than this, nor any grid hold more. Products of a few such numbers with
/// small factors then stay within 64 bits.
inline constexpr std::int64_t maxElements = std::int64_t{1} << 44;

/// a / b rounded up, for a >= 0 and b > 0.
constexpr std::int64_t ceilDivide(std::int64_t a, std::int64_t b) {
    return (a + b - 1) / b;
}

constexpr std::int64_t roundUp(std::int64_t a, std::int64_t multiple) {
    return ceilDivide(a, multiple) * multiple;
}

/// a modulo b, from 0 to b - 1 even for a negative a. b must be positive.
constexpr std::int64_t modulo(std::int64_t a, std::int64_t b) {
    return (a % b + b) % b;
}

/// a / b rounded down, and rounded up, even for a negative a. b must be positive.
constexpr std::int64_t floorOf(std::int64_t a, std::int64_t b) {
    return (a - modulo(a, b)) / b;
}

constexpr std::int64_t ceilingOf(std::int64_t a, std::int64_t b) {
    return -floorOf(-a, b);
}

/// The x from 0 to m - 1 for which a * x is 1 modulo m. a and m must have no common factor.
constexpr std::int64_t inverseModulo(std::int64_t a, std::int64_t m) {
    a = modulo(a, m);
    return a <= 1 ? a : m - (m * inverseModulo(m, a) - 1) / a;
}

/// The lesser of a * b and `maxElements` + 1, for a, b >= 0. It never overflows.
constexpr std::int64_t cappedProduct(std::int64_t a, std::int64_t b) {
    return b != 0 && a > maxElements / b ? maxElements + 1 : a * b;
}

} // namespace gpuconv
