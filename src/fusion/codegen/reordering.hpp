#pragma once

#include "fusion/codegen/launch.hpp"
#include "fusion/plan/plan.hpp"
#include "fusion/problem/natural_spectrum.hpp"

/// Kernels that copy bins between a natural spectrum, in the slot of the taps, and a stored one. `problem` is
/// that of the plan before it was simplified. The plan must transform on the fixed grid.
namespace gpuconv::fusion {

Program importBins(const Problem& problem, const Plan& plan, const NaturalSpectrum& spectrum,
                   const Target& target);
Program exportBins(const Problem& problem, const Plan& plan, const NaturalSpectrum& spectrum,
                   const Target& target);

} // namespace gpuconv::fusion
