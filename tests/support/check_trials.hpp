#pragma once

#include "trials/run.hpp"

namespace gpuconv::test {

using trials::allModes;
using trials::allTypes;
using trials::Trial;

/// Runs trials on the test device and fails the test for each fault. With `GPUCONV_TEST_PARTS=N` it takes one
/// in N: the part `GPUCONV_TEST_PART`, or the first. `GPUCONV_TEST_THREADS` run at once, or 2. It gives the
/// outcomes of those that ran.
std::vector<trials::Outcome> checkTrials(const std::vector<Trial>& trials);

} // namespace gpuconv::test
