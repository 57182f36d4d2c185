#pragma once

#include "ir/arithmetic.hpp"

/// Functions of reals, built from arithmetic. GLSL has none of them in double, and its float ones are rough,
/// so these serve every dialect. They are accurate where a multiply-add is not fused, too.
namespace gpuconv::ir {

Value squareRoot(Value a);
Value floor(Value a);
Value exponential(Value a);
Value logarithm(Value a);
Value sine(Value a);
Value cosine(Value a);
Value arcTangent(Value y, Value x);

} // namespace gpuconv::ir
