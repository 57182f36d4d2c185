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

/// The real `a`, fenced so that no compiler reorders the arithmetic that gives it with the arithmetic that
/// uses it. It is for arithmetic whose order matters, such as a compensated sum.
Value settled(Value a);

/// Converts a real or an integer to `type`, which must be a real type.
Value convert(Value a, Scalar type);

/// The quotient of two reals or of two integers, and the remainder of two integers. For integers, `a` must
/// not be negative and `b` must be positive. That takes some tens of instructions, unless `b` is a constant.
Value operator/(Value a, Value b);
Value operator%(Value a, Value b);

Value operator+(Value a, std::int64_t b);
Value operator*(Value a, std::int64_t b);

/// The quotient and the remainder of an integer. `a` must not be negative, and `b` must be positive.
Value operator/(Value a, std::int64_t b);
Value operator%(Value a, std::int64_t b);

/// Comparisons give a `Bool`, which is false for a NaN. It is a constant if ranges decide the answer.
Value operator<(Value a, Value b);
Value operator<=(Value a, Value b);
Value equal(Value a, Value b);
Value operator<(Value a, std::int64_t b);
Value operator>=(Value a, std::int64_t b);

/// Logical not, and, or.
Value negation(Value a);
Value both(Value a, Value b);
Value either(Value a, Value b);

/// `condition ? ifTrue : ifFalse`. Both values are computed, whatever the condition.
Value select(Value condition, Value ifTrue, Value ifFalse);

} // namespace gpuconv::ir
