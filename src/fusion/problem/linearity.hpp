#pragma once

#include "fusion/problem/problem.hpp"

/// Where a plan's scale can pass through a function, it costs no multiply of its own.
namespace gpuconv::fusion {

/// Whether `onSpectrum` must see the bins unscaled. A filter that only weights the product need not.
bool needsUnscaledBins(const std::shared_ptr<const Function>& onSpectrum);

/// Moves a constant factor on store into the problem's scale.
void absorbStoreFactor(Problem& problem);

} // namespace gpuconv::fusion
