#pragma once

#include "fusion/problem/formula.hpp"

/// A device computes integers modulo 2^64. Where the bounds of a formula allow it to pass 2^63, it is
/// computed in reals as well. The integer is right whenever it agrees with that estimate, and elsewhere the
/// estimate stands in for it. So a formula is exact as far as 64 bits reach, and never wraps.
namespace gpuconv {

struct Unwrapped {
    /// The estimate is of the kind `real`.
    Unwrapped(fusion::Formula wrapping, fusion::Node::Kind real);

    fusion::Formula asReal() const;

    /// As an array of `Int64` would hold it.
    fusion::Formula saturated() const;

    fusion::Formula integer;
    fusion::Formula estimate;
    fusion::Formula isExact; ///< Whether `integer` is the true value.
};

/// The true remainder of an integer, even of one that may wrap. Throws `InvalidArgument` if it cannot be had.
fusion::Formula remainderOf(const fusion::Formula& integer, std::int64_t divisor);

} // namespace gpuconv
