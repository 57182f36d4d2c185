#pragma once

#include "fusion/grid.hpp"
#include "fusion/pass.hpp"
#include "fusion/schedule.hpp"
#include "support/target.hpp"

namespace gpuconv::fusion {

/// A schedule worked out into the passes of `apply`. With p passes in the schedule it has 2p - 1, and one
/// more if the result has to be copied or folded into the output.
struct Plan {
    Plan(Problem problem, Schedule schedule, const Target& target);

    Problem problem;
    Schedule schedule; ///< With its bin order and stored scale.
    Grid grid;
    std::shared_ptr<const Storage> storage;
    std::vector<Pass> passes;
    std::int64_t workspaceBytes = 0;
};

/// The problem that the transform's passes solve. An output with a boundary gets room for all of its support.
Problem unfolded(Problem problem);

/// Whether a plan of one pass would overwrite samples that other work-groups have yet to read.
bool overwritesInput(const Problem& problem, const Grid& grid, const Tiling& tiling);

/// A problem that `withLagsOf` has fitted to the kernel of `owner`, simplified, and the schedule of `owner`
/// on its axes. They store a spectrum alike.
struct Adoption {
    Adoption(const Problem& fitted, const Plan& owner);

    Problem problem;
    Schedule schedule;
};

} // namespace gpuconv::fusion
