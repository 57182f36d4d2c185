#pragma once

#include "fusion/problem/problem.hpp"

/// Finds functions that commute with a real factor. A plan's scale can pass through those, and then costs no
/// multiply of its own.
namespace gpuconv::fusion {

/// Whether `onSpectrum` must see the bins without the plan's scale. It need not if it only multiplies the
/// product by weights, and writes nothing else.
bool needsUnscaledBins(const std::shared_ptr<const Function>& onSpectrum);

/// If the output's function only multiplies by a real constant of moderate size, moves that constant into the
/// problem's scale.
void absorbStoreFactor(Problem& problem);

} // namespace gpuconv::fusion
