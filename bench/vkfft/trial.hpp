#pragma once

#include "vkfft/pipeline.hpp"

namespace gpuconv::bench::vkfft {

/// Fills the pipeline's arrays, runs it once, and gives its relative RMS error at sampled outputs.
///
/// The input is random. A kernel is zero but for a few taps at random lags, so its spectrum is as dense as
/// any, yet the defining sum is short.
double fillAndCheck(Gpu& gpu, Pipeline& pipeline, const Row& row);

} // namespace gpuconv::bench::vkfft
