#pragma once

#include "fusion/launch.hpp"
#include "fusion/natural_spectrum.hpp"
#include "fusion/plan.hpp"

/// Kernels that copy bins between a natural spectrum, in the slot of the taps, and a stored one. `problem` is
/// that of the plan before it was simplified.
namespace gpuconv::fusion {

/// Whether the plan transforms on the fixed grid itself. The others need that.
bool isOnFixedGrid(const Problem& problem, const Plan& plan);

Program importBins(const Problem& problem, const Plan& plan, const NaturalSpectrum& spectrum,
                   const Target& target);
Program exportBins(const Problem& problem, const Plan& plan, const NaturalSpectrum& spectrum,
                   const Target& target);

} // namespace gpuconv::fusion
