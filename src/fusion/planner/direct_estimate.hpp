#pragma once

#include "fusion/plan/stencil.hpp"
#include "fusion/planner/estimate.hpp"

namespace gpuconv::fusion {

/// The constants of the cost model for direct sums, from the times of stencils of many shapes on an H100.
struct StencilCosts {
    double perByteOfHalo = 0.25; ///< The part of a byte's cost that a second work-group pays to load it too.
    double perRow = 16;          ///< The bytes that each row of a window wastes.

    double perInstruction = 1.1; ///< Cycles of a warp scheduler.
    double perTransaction = 1.1; ///< Cycles of the load and store unit.

    // The instructions of a thread, beyond its arithmetic.
    double instructionsPerGroup = 60;
    double instructionsPerTurn = 20;
    double instructionsPerBlock = 15;
    double instructionsPerVector = 12;
    double instructionsPerElement = 15; ///< In an array whose rows are not contiguous.
    double transactionsPerElement = 8;  ///< The same.
    double instructionsPerTerm = 10;    ///< Where each thread sums by itself.

    // Cycles of latency.
    double perWindow = 700;
    double partOfPrefetched = 0.3;
    double perBarrier = 50;
    double latencyPerInstruction = 1.5;
    double perTerm = 30; ///< Where each thread sums by itself.
};

inline constexpr StencilCosts stencilCosts;

/// The work-groups of a stencil that fit on one unit together. 0 if one alone would spill registers.
int residentGroupsOf(const Stencil& stencil, const DirectSum& sum, int threads, const Target& target);

/// The time of a direct sum as a stencil, and with each thread summing by itself.
double stencilCycles(const PassWork& work, const Stencil& stencil, int threads, int residentGroups,
                     const CostModel& model);
double plainSumCycles(const Pass& pass, int threads, const CostModel& model);

/// The time to copy the results of a direct sum.
double copyCycles(const PassWork& work, const CostModel& model);

} // namespace gpuconv::fusion
