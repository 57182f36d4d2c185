#pragma once

#include "trials/random_trial.hpp"
#include "trials/run.hpp"

namespace gpuconv::trials {

/// Runs a random convolution with random operations.
Outcome outcomeOfOperations(unsigned seed, const Population& population, const Device& device,
                            Transform transform);

} // namespace gpuconv::trials
