#pragma once

#include "fusion/codegen/program.hpp"
#include "fusion/plan/pass.hpp"

namespace gpuconv::fusion {

/// Builds the single kernel that runs all passes of a relay, and its launch.
Launch lowerRelay(std::span<const Pass> passes, std::string name, fft::TwiddleTable& twiddles);

} // namespace gpuconv::fusion
