#pragma once

#include "trials/checked_call.hpp"
#include "trials/random_trial.hpp"
#include "trials/run.hpp"

namespace gpuconv::trials {

/// Runs a random convolution with random operations.
Outcome outcomeOfOperations(unsigned seed, const Population& population, const Device& device,
                            Transform transform, Way way = Way::Planned);

} // namespace gpuconv::trials
