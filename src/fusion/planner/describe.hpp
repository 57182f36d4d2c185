#pragma once

#include "fusion/planner/pipeline.hpp"

#include <string>

/// Describes plans in words, for `PlanInfo`.
namespace gpuconv::fusion {

/// The pipeline's part of `PlanInfo::describe`: a summary, and then each launch. `problem` is the job's.
std::string describe(const Pipeline& pipeline, const Problem& problem);

/// The result of `PlanInfo::fused`: the names of the steps, such as "pad" and "onStore", that run inside the
/// transform's kernels.
std::vector<std::string> fusedOperations(const Pipeline& pipeline, const Problem& problem);

} // namespace gpuconv::fusion
