#pragma once

#include "spec/broadcast.hpp"
#include "spec/checked_spec.hpp"

namespace gpuconv {

/// What `placeArray` does, for a separable kernel. The layout is that of the lists of taps joined in one
/// array, and each convolved axis of the problem gets its own part of that as its line.
VariableLayout placeFactors(fusion::Problem& problem, const Settings& settings, const Broadcast& broadcast);

} // namespace gpuconv
