#pragma once

#include "fusion/plan/stencil.hpp"
#include "fusion/planner/estimate.hpp"

namespace gpuconv::fusion {

/// The constants of the cost model for direct sums, from the times of stencils of many shapes on an H100.
struct StencilCosts {
    double perByteOfHalo = 0.535; ///< The part of a byte's cost that a second work-group pays to load it too.
    double perRow = 19.6;         ///< The bytes that each row of a window wastes.

    double perWrittenRow = 43.7;       ///< The same for each row of a tile.
    double perByteWithOneWarp = 0.388; ///< Added to a byte's cost, divided by the resident warps.
    double perLoadRound = 0.00473;     ///< Added to a byte's cost for each vector that a thread loads.

    double perInstructionWithOneWarp =
        1.24; ///< Added to an instruction's cost, divided by the resident warps.
    double perGapInStore =
        3; ///< Added to a store's transactions for each vector between those of two threads.
    double perInstruction = 0.733; ///< Cycles of a warp scheduler.
    double perTransaction = 0.733; ///< Cycles of the load and store unit.

    // The instructions of a thread, beyond its arithmetic.
    double instructionsPerGroup = 31;
    double instructionsPerTurn = 100;
    double instructionsPerBlock = 36.4;
    double instructionsPerVector = 11.7;
    double instructionsPerElement = 15; ///< In an array whose rows are not contiguous.
    double transactionsPerElement = 8;  ///< The same.
    double instructionsPerTerm = 10;    ///< Where each thread sums by itself.

    // Cycles of latency.
    double perWindow = 371;
    double partOfPrefetched = 0.227;
    double perTurn = 124;
    double perBarrier = 45.2;
    double latencyPerInstruction = 0.544;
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
