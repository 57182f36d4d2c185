#pragma once

#include "trials/problem.hpp"

namespace gpuconv::trials {

/// The kernel's entries, each with a tap at every one of its axes' `lags` in ascending order. Absent ones are
/// 0.
ExactArray ascendingTaps(const Problem& problem, const ExactArray& kernel);

/// The whole O by I matrix, with taps at the `matrixLags`.
ExactArray wholeMatrix(const Problem& problem, const ExactArray& kernel);

/// The part of a kernel that has the promised parities and a Hermitian diagonal. A tap whose mirror image is
/// no tap becomes 0.
ExactArray keepingPromises(const Problem& problem, ExactArray kernel);

/// The part of a kernel with `h(t) = conj h(-t)` in every entry, whose spectrum is real.
ExactArray withRealSpectrum(const Problem& problem, const ExactArray& kernel);

/// The kernel with NaN in the absent entries.
ExactArray poisoned(const Problem& problem, ExactArray kernel);

} // namespace gpuconv::trials
