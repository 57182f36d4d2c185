#pragma once

#include "fusion/codegen/kernel_builder.hpp"

namespace gpuconv::fusion {

/// The work-group, as the plan numbers them, that a launched one stands for. See `GroupCount`.
struct PlannedGroup {
    ir::Value number;
    ir::Value exists; ///< It is false for the spare slot of an item in a ragged batch.
};

/// Emits the code that finds it, from the launched work-group's index among the combinations of the digits.
PlannedGroup plannedGroup(KernelBuilder& kernel, const GroupCount& groups, ir::Value launched);

/// How many combinations of the digits a launch has. They must not be packed.
ir::Value launchedCount(KernelBuilder& kernel, const GroupCount& groups);

} // namespace gpuconv::fusion
