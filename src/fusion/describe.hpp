#pragma once

#include "fusion/pipeline.hpp"

#include <string>
#include <string_view>

/// Plans in words, for `PlanInfo` and for the comments of generated kernels.
namespace gpuconv::fusion {

std::string_view nameOf(Slot slot);

/// The default for `work` is all of the stage's steps.
std::string describe(const Pass& pass, const Stage& stage, std::string_view work = {});
std::string describe(const Pipeline& pipeline, const Problem& problem);

/// As `PlanInfo::fused`.
std::vector<std::string> fusedOperations(const Pipeline& pipeline, const Problem& problem);

} // namespace gpuconv::fusion
