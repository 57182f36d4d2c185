#pragma once

#include "fft/complex.hpp"
#include "fusion/codegen/kernel_builder.hpp"
#include "fusion/codegen/memory/line_access.hpp"

namespace gpuconv::fusion {

/// What line_access.hpp does, for a line whose count or period a call gives.

/// Finds the term of index `t` of a line that has a `variableCount`, before any folding.
Term variableTermOf(KernelBuilder& kernel, const Line& line, const Position& t);

/// Like `forEachFolded`, for a line that has a `variablePeriod`.
void forEachVariablyFolded(KernelBuilder& kernel, const Line& line, const Position& t,
                           const std::function<void(const Position& index, ir::Value condition)>& visit);

/// The chirp's factor for a sign of -1 at the index `t`, which is less than its length in magnitude or else
/// does not matter.
fft::Complex variableChirpAt(KernelBuilder& kernel, const Chirp& chirp, const Position& t, ir::Scalar scalar);

/// Whether a term is in the support of a line of variable count, and at most `overhang` beyond the call's
/// last element.
ir::Value isWithinCall(KernelBuilder& kernel, const Line& line, const Position& t, std::int64_t overhang = 0);

} // namespace gpuconv::fusion
