#pragma once

#include "ir/arithmetic.hpp"

/// Elementary functions of reals, built from arithmetic. GLSL has no exponential, logarithm or trigonometric
/// function in double, and its float ones are inaccurate, so these serve every dialect. They stay accurate on
/// a device that does not fuse a multiply-add.
namespace gpuconv::ir {

Value squareRoot(Value a);
Value floor(Value a);
Value exponential(Value a);
Value logarithm(Value a);
Value sine(Value a);
Value cosine(Value a);

/// The angle of the point (x, y), from -pi to pi, as `std::atan2` gives it.
Value arcTangent(Value y, Value x);

} // namespace gpuconv::ir
