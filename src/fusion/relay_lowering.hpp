#pragma once

#include "fusion/launch.hpp"
#include "fusion/pass.hpp"

namespace gpuconv::fusion {

/// The one kernel of a relay's passes.
Launch lowerRelay(std::span<const Pass> passes, std::string name, fft::TwiddleTable& twiddles);

} // namespace gpuconv::fusion
