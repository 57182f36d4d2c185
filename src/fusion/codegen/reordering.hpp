#pragma once

#include "fusion/codegen/program.hpp"
#include "fusion/plan/plan.hpp"
#include "fusion/problem/natural_spectrum.hpp"

/// Programs that copy a filter's bins between a natural spectrum and a stored one. `problem` is the plan's
/// problem with the axes of its spec, not the canonical one. The plan must transform on the fixed grid.
namespace gpuconv::fusion {

/// The program that reads a natural spectrum as its input, and writes the stored one.
Program importBins(const Problem& problem, const Plan& plan, const NaturalSpectrum& spectrum,
                   const Target& target);

/// The program that reads the stored spectrum, and writes a natural one as its output.
Program exportBins(const Problem& problem, const Plan& plan, const NaturalSpectrum& spectrum,
                   const Target& target);

} // namespace gpuconv::fusion
