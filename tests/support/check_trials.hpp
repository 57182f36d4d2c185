#pragma once

#include "trials/run.hpp"

#include <functional>

namespace gpuconv::test {

using trials::allModes;
using trials::allTypes;
using trials::Trial;

/// Runs trials on the test device and fails the test for each fault. With `GPUCONV_TEST_PARTS=N` it takes one
/// in N: the part `GPUCONV_TEST_PART`, or the first. `GPUCONV_TEST_THREADS` run at once, or 2. It gives the
/// outcomes of those that ran.
std::vector<trials::Outcome> checkTrials(const std::vector<Trial>& trials);

/// The same for any trials, which `run` makes from their numbers.
std::vector<trials::Outcome> checkOutcomes(std::size_t count,
                                           const std::function<trials::Outcome(unsigned)>& run);

/// Checks that each word is in the spec or plan of five trials, and that few trials are too loose to show
/// much.
void checkCoverage(const std::vector<trials::Outcome>& outcomes, const std::vector<std::string>& words);

} // namespace gpuconv::test
