#pragma once

#include "fusion/planner/pipeline.hpp"

#include <functional>

namespace gpuconv::fusion {

/// Splits a pipeline's job into problems again: it returns the problem of each plan, and adds the arrays
/// between them to the given temporaries. Those arrays depend on the length of a slice.
using Resplit = std::function<std::vector<CanonicalProblem>(Temporaries&)>;

/// Replans a pipeline to take its batch in the longest slices that fit the job's `workspaceLimit`. The
/// schedules stay the same, except that relays are given up if nothing fits with them. Throws `LimitExceeded`
/// if no slice fits.
void takeInSlices(Pipeline& pipeline, const Job& job, const Resplit& resplit);

} // namespace gpuconv::fusion
