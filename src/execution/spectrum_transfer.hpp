#pragma once

#include "execution/compiled_job.hpp"
#include "fusion/problem/natural_spectrum.hpp"

namespace gpuconv {

/// `Import` sets a filter's stored spectrum from a natural one, and `Export` does the reverse.
enum class SpectrumDirection { Import, Export };

/// Compiles the program that converts between a natural spectrum, which is its input or its output, and the
/// stored spectrum of the plan `owner`. If `owner` transforms on the fixed grid, one kernel reorders the
/// bins. Otherwise the two spectra have different lengths, so the program transforms one back to taps, and
/// those into the other.
runtime::CompiledProgram compileTransfer(const Device& device, const JobPlan& owner,
                                         const fusion::NaturalSpectrum& spectrum,
                                         SpectrumDirection direction);

} // namespace gpuconv
