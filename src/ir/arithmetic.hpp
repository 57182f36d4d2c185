#pragma once

#include "ir/builder.hpp"

/// Operators on values, which simplify as they build.
///
/// Integers become 64 bits wide exactly where their range needs it, so an index cannot overflow. Constant
/// terms move outward, so neighbouring accesses share a base. A real constant 0 is a known zero: it
/// annihilates any factor, which prunes padded butterflies. These operators never reassociate real
/// arithmetic, but a Vulkan driver may, except across `settled`.
namespace gpuconv::ir {

Value operator-(Value a);
Value operator+(Value a, Value b);
Value operator-(Value a, Value b);

Value operator*(Value a, Value b);

/// a * b + c for reals.
Value multiplyAdd(Value a, Value b, Value c);

/// The same real, for arithmetic whose order matters, such as a compensated sum.
Value settled(Value a);

/// To a real type.
Value convert(Value a, Scalar type);

/// Of reals.
Value operator/(Value a, Value b);

Value operator+(Value a, std::int64_t b);
Value operator*(Value a, std::int64_t b);

/// `a` must not be negative, and `b` is positive.
Value operator/(Value a, std::int64_t b);
Value operator%(Value a, std::int64_t b);

Value operator<(Value a, Value b);
Value operator<=(Value a, Value b);
Value equal(Value a, Value b);
Value operator<(Value a, std::int64_t b);
Value operator>=(Value a, std::int64_t b);

Value negation(Value a);
Value both(Value a, Value b);
Value either(Value a, Value b);
Value select(Value condition, Value ifTrue, Value ifFalse);

} // namespace gpuconv::ir
