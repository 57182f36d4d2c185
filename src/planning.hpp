#pragma once

#include "access.hpp"
#include "fusion/plan.hpp"

namespace gpuconv {

struct PlanInfo::State {
    fusion::Plan plan;
    Dialect dialect;
};

/// Plans a problem, or refuses one that needs a feature that the target lacks.
PlanInfo makePlan(const fusion::Problem& problem, const Target& target);

} // namespace gpuconv
