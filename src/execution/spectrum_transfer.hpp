#pragma once

#include "execution/compiled_job.hpp"
#include "fusion/problem/natural_spectrum.hpp"

namespace gpuconv {

enum class SpectrumDirection { Import, Export };

/// The program that moves a spectrum between natural order, as its input or its output, and the order that
/// `owner` stores it in. Where `owner` transforms on the fixed grid, that is one kernel. Otherwise the
/// spectrum goes by way of the taps.
runtime::CompiledProgram compileTransfer(const Device& device, const JobPlan& owner,
                                         const fusion::NaturalSpectrum& spectrum,
                                         SpectrumDirection direction);

} // namespace gpuconv
