#pragma once

#include "fusion/planner/pipeline.hpp"

#include <functional>

namespace gpuconv::fusion {

/// Gives the problem of each plan of a pipeline, and adds the arrays between them to the temporaries.
using Resplit = std::function<std::vector<CanonicalProblem>(Temporaries&)>;

/// Replans a pipeline to take its batch in the longest slices that fit the job's `workspaceLimit`. The
/// schedules stay. Throws `LimitExceeded` if no slice fits.
void takeInSlices(Pipeline& pipeline, const Job& job, const Resplit& resplit);

} // namespace gpuconv::fusion
