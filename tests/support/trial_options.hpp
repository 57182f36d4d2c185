#pragma once

#include "trials/trial.hpp"

namespace gpuconv::test {

/// The pairs of options that may go together, but do in none of these trials.
std::vector<std::string> pairsMissingFrom(const std::vector<trials::Trial>& trials);

} // namespace gpuconv::test
