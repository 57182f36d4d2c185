#pragma once

#include "support/target.hpp"

namespace gpuconv::fusion {

/// The constants of the cost model: a least-squares fit to the times of plans on an H100 and an H200.
/// `gpuconv-fit-costs` fits them anew, and reads their names from this file. All of them are positive.
struct CostConstants {
    double launchCycles = 2000;
    double hostCyclesPerLaunch = 8300; ///< Short launches wait for the host to start them.

    // Bytes that device memory is charged for.
    double perByte = 1.04;
    double perByteWithSmallestCache = 0.27; ///< Loads in flight each hold a cache line.
    double perByteReadAgain = 0.55;         ///< From the last-level cache.
    double perByteWithOneWarp = 1.44;       ///< It takes many warps to keep the memory busy.
    double perRunRead = 7.45;
    double perUnusedByteOfLine = 0.2;
    double perUnwrittenByteOfSector = 2.93; ///< The rest of the sector has to be fetched...
    double perUnwrittenByteInPlace = 1.1;   ///< ...unless the pass has just read it.

    // The last-level cache, in parts of its size. Each half of it keeps its own copy of what it reads.
    double cacheAllHits = 0.41;
    double cacheAllMisses = 0.91;
    double cacheBytesPerCycle = 24; ///< For one unit.

    // Cycles of a scheduler.
    double perInstruction = 0.89;
    double instructionsPerButterfly = 44;
    double perIdleWarp = 0.12;          ///< In a ragged last round, as a part of a busy one.
    double instructionsPerCheck = 1.55; ///< A load from a segment tests its bounds.

    // Cycles of the load and store unit, for 128 bytes.
    double perSharedAccess = 0.53;
    double perLineAccess = 1.16;
    double perLineWithSmallestCache = 1.82;
    double partForNeighbouringTap = 0.4; ///< A direct sum finds most of its samples in the cache.
    double perUncachedSpectrumAccess = 0.53;

    // Cycles that a work-group waits.
    double perRound = 66;
    double perWarpAtBarrier = 6.66;
    double perUnrolledRoundOfLoads = 120;
    double perGuardedRoundOfLoads = 1400; ///< A ragged last round cannot start its loads early.
    double perRoundOfLoads = 290;
    double perRoundOfUncachedSpectrum = 660;
    double perLateBin = 8.6; ///< The factors of a long butterfly cannot all be loaded early.
    double perLateUncachedBin = 110;
    double perSplitValue = 10; ///< This and the next are guesses.
    double perSplitExchange = 150;
    double exposedMemoryTime = 0.32;
    double exposedAccessTime = 1.09;
    double hiddenByPrefetch = 0.34;

    /// The part that a pass slows down by, for each register that it spills.
    double perSpilledRegister = 0.05;

    /// The last work-groups run with nothing to overlap them.
    double tailGroups = 0.87;

    // Of a relay.
    double perTicket = 1900;            ///< Cycles that a work-group waits for its counters.
    double ticketInstructions = 56;     ///< For each warp.
    double perHandover = 1000;          ///< Cycles from the end of one pass to the start of the next.
    double stallWithNoLead = 0.3;       ///< The part of the time that is added.
    double stallDecay = 1.41;           ///< For a lead of as many work-groups as run at once.
    double cyclesBetweenTickets = 5.12; ///< All work-groups draw theirs from one counter.

    // The part of a relay's streamed data that takes room in the cache, as the kernel can say so or not.
    double perByteWithAdvice = 0.13;
    double perByteWithoutAdvice = 0.7; ///< A guess.
};

inline constexpr CostConstants fittedCosts;

/// A target, and the constants to estimate times on it with. Only a fit tries others than `fittedCosts`.
struct CostModel {
    CostModel(const Target& device, const CostConstants& constants = fittedCosts)
        : target(device), costs(constants) {}

    const Target& target;
    const CostConstants& costs;
};

} // namespace gpuconv::fusion
