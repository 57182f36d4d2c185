#pragma once

#include "fusion/problem/formula.hpp"

/// A device computes integers modulo 2^64. Where the bounds of a formula allow it to pass 2^63, it is
/// computed in reals as well. The integer is right whenever it agrees with that estimate, and elsewhere the
/// estimate stands in for it. So a formula is exact as far as 64 bits reach, and never wraps.
namespace gpuconv {

/// An integer formula that may wrap, with its estimate in reals and the condition under which it is right.
struct Unwrapped {
    /// `real` is the kind in which the estimate is computed: `Float` or `Double`.
    Unwrapped(fusion::Formula wrapping, fusion::Node::Kind real);

    /// The true value as a real: the integer where that is exact, and elsewhere the estimate.
    fusion::Formula asReal() const;

    /// The true value, clamped to the range of `Int64`, as an array of that type would hold it.
    fusion::Formula saturated() const;

    fusion::Formula integer;
    fusion::Formula estimate;
    fusion::Formula isExact; ///< Whether `integer` is the true value.
};

/// The true remainder of an integer, even of one that may wrap. Throws `InvalidArgument` if it may wrap and
/// either the divisor is above 2^60, or it takes a quotient or a magnitude that may wrap.
fusion::Formula remainderOf(const fusion::Formula& integer, std::int64_t divisor);

} // namespace gpuconv
