#pragma once

#include "ir/arithmetic.hpp"

/// Reals as their bits, and the conversions to and from the types that are only stored.
namespace gpuconv::ir {

/// Any value, infinities and NaN included.
Value realConstant(Builder& builder, double value, Scalar type);

/// The upper 32 bits, and the real that they make. `low` matters only in a double.
Value bitsOf(Value a);
Value fromBits(Value high, Value low, Scalar type);

/// Of 32-bit integers.
Value bitAnd(Value a, std::int32_t mask);
Value shiftedLeft(Value a, int places);
Value shiftedRight(Value a, int places);

Value isNan(Value a);
Value isFinite(Value a);
Value absolute(Value a);

/// Whether the sign bit is set, as in -0.
Value isNegative(Value a);

/// To a whole real, with ties to even.
Value rounded(Value a);

/// The integer of the range that is nearest to a real or an integer. NaN gives 0.
Value saturated(Value a, std::int64_t low, std::int64_t high);

/// Between a float and the 16 bits, as an unsigned integer, of IEEE half precision or of bfloat16. They round
/// to nearest, with ties to even.
Value fromHalf(Value bits);
Value toHalf(Value a);
Value fromBFloat(Value bits);
Value toBFloat(Value a);

} // namespace gpuconv::ir
