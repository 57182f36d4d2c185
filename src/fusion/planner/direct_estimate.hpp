#pragma once

#include "fusion/plan/stencil.hpp"
#include "fusion/planner/estimate.hpp"

namespace gpuconv::fusion {

/// The work-groups of a stencil that fit on one unit together. 0 if one alone would spill registers.
int residentGroupsOf(const Stencil& stencil, const DirectSum& sum, int threads, const Target& target);

/// The time of a direct sum as a stencil, and with each thread summing by itself.
double stencilCycles(const PassWork& work, const Stencil& stencil, int threads, int residentGroups,
                     const CostModel& model);
double plainSumCycles(const Pass& pass, int threads, const CostModel& model);

/// The time to copy the results of a direct sum.
double copyCycles(const PassWork& work, const CostModel& model);

} // namespace gpuconv::fusion
