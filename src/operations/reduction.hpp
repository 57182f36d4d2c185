#pragma once

#include "operations/tracer.hpp"

namespace gpuconv {

/// Adds up a term along the axes where `windows` is the whole extent rather than 1, in stages that follow the
/// recording's job.
void addSum(Tracer& tracer, const Shape& windows, const Expr& term, const fusion::Memory& totals,
            const Expr& offset, double factor = 1);

/// As `Sample::sum`, times a factor. On each term, a small factor could underflow where the total does not.
void scaledSum(const Sample& sample, const Array& totals, const Expr& value, double factor);

} // namespace gpuconv
