#pragma once

#include "fusion/planner/pipeline.hpp"

#include <string>

/// Plans in words, for `PlanInfo`.
namespace gpuconv::fusion {

std::string describe(const Pipeline& pipeline, const Problem& problem);

/// As `PlanInfo::fused`.
std::vector<std::string> fusedOperations(const Pipeline& pipeline, const Problem& problem);

} // namespace gpuconv::fusion
