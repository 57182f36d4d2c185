#pragma once

#include "trials/oracle.hpp"
#include "trials/trial.hpp"

namespace gpuconv::trials {

/// What went wrong, if anything: an exception, an error past the bound, a changed input, a write outside the
/// output's elements, or other bits from a second run.
std::optional<std::string> faultOf(const Trial& trial, const Device& device, unsigned seed,
                                   Transform transform);

} // namespace gpuconv::trials
