#pragma once

#include "cuda/fft_plan.hpp"
#include "rows.hpp"

namespace gpuconv::bench {

/// A callback that loads the product of a row's two spectra, with the row's sizes compiled in.
/// `architecture` is 90 for sm_90.
LoadCallback multiplyCallback(const Row& row, void* kernelSpectrum, int architecture);

} // namespace gpuconv::bench
