#pragma once

#include "fusion/grid.hpp"
#include "fusion/lowering.hpp"
#include "fusion/schedule.hpp"
#include "support/target.hpp"

namespace gpuconv::fusion {

/// A schedule worked out into passes. With p passes in the schedule, `apply` has 2p - 1.
struct Plan {
    Plan(Problem problem, const Schedule& schedule, const Target& target);

    Problem problem;
    Grid grid;
    std::vector<Pass> prepare; ///< From the kernel to its spectrum, with no workspace.
    std::vector<Pass> apply;
    std::int64_t workspaceBytes = 0;
    std::int64_t spectrumBytes = 0;
};

/// A plan's kernels, and the table that they share.
struct Program {
    explicit Program(const Plan& plan);

    std::vector<Launch> prepare;
    std::vector<Launch> apply;
    fft::TwiddleTable twiddles;
};

} // namespace gpuconv::fusion
