#pragma once

#include "fusion/planner/pipeline.hpp"

#include <functional>

namespace gpuconv::fusion {

/// Gives the problem of each plan of a pipeline, with the arrays between them laid out in a `Staging`.
using Restage = std::function<Stages(Staging&)>;

/// Replans a pipeline to take its batch in the longest slices that fit the job's `workspaceLimit`. The
/// schedules stay. Throws `LimitExceeded` if no slice fits.
void takeInSlices(Pipeline& pipeline, const Job& job, const Target& target, const Restage& restage);

} // namespace gpuconv::fusion
