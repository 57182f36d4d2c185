#pragma once

#include "fusion/codegen/program.hpp"
#include "fusion/plan/pass.hpp"

namespace gpuconv::fusion {

/// The one kernel of a relay's passes.
Launch lowerRelay(std::span<const Pass> passes, std::string name, fft::TwiddleTable& twiddles);

} // namespace gpuconv::fusion
