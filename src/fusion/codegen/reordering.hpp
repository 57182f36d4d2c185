#pragma once

#include "fusion/codegen/program.hpp"
#include "fusion/plan/plan.hpp"
#include "fusion/problem/natural_spectrum.hpp"

/// Kernels that copy bins between a natural spectrum, which is their input or their output, and a stored one.
/// `problem` is the plan's, as its spec gave it. The plan must transform on the fixed grid.
namespace gpuconv::fusion {

Program importBins(const Problem& problem, const Plan& plan, const NaturalSpectrum& spectrum,
                   const Target& target);
Program exportBins(const Problem& problem, const Plan& plan, const NaturalSpectrum& spectrum,
                   const Target& target);

} // namespace gpuconv::fusion
