#pragma once

/// The constants of the cost model: a least-squares fit to the times of a few thousand plans on an H100 and
/// an H200.
namespace gpuconv::fusion::cost {

inline constexpr double launchCycles = 2000;
inline constexpr double hostCyclesPerLaunch = 8300; ///< Short launches wait for the host to start them.

// Bytes that device memory is charged for.
inline constexpr double perByte = 1.04;
inline constexpr double perByteWithSmallestCache = 0.27; ///< Loads in flight each hold a cache line.
inline constexpr double perByteReadAgain = 0.55;         ///< From the last-level cache.
inline constexpr double perByteWithOneWarp = 1.44;       ///< It takes many warps to keep the memory busy.
inline constexpr double perRunRead = 7.45;
inline constexpr double perUnusedByteOfLine = 0.2;
inline constexpr double perUnwrittenByteOfSector = 2.93; ///< The rest of the sector has to be fetched...
inline constexpr double perUnwrittenByteInPlace = 1.1;   ///< ...unless the pass has just read it.

// The last-level cache, in parts of its size. Each half of it keeps its own copy of what it reads.
inline constexpr double cacheAllHits = 0.41;
inline constexpr double cacheAllMisses = 0.91;
inline constexpr double cacheBytesPerCycle = 24; ///< For one unit.

// Cycles of a scheduler.
inline constexpr double perInstruction = 0.89;
inline constexpr double instructionsPerButterfly = 44;
inline constexpr double perIdleWarp = 0.12;          ///< In a ragged last round, as a part of a busy one.
inline constexpr double instructionsPerCheck = 1.55; ///< A load from a segment tests its bounds.

// Cycles of the load and store unit, for 128 bytes.
inline constexpr double perSharedAccess = 0.53;
inline constexpr double perLineAccess = 1.16;
inline constexpr double perLineWithSmallestCache = 1.82;
inline constexpr double partForNeighbouringTap =
    0.4; ///< A direct sum finds most of its samples in the cache.
inline constexpr double perUncachedSpectrumAccess = 0.53;

// Cycles that a work-group waits.
inline constexpr double perRound = 66;
inline constexpr double perWarpAtBarrier = 6.66;
inline constexpr double perUnrolledRoundOfLoads = 120;
inline constexpr double perGuardedRoundOfLoads = 1400; ///< A ragged last round cannot start its loads early.
inline constexpr double perRoundOfLoads = 290;
inline constexpr double perRoundOfUncachedSpectrum = 660;
inline constexpr double perLateBin = 8.6; ///< The factors of a long butterfly cannot all be loaded early.
inline constexpr double perLateUncachedBin = 110;
inline constexpr double perSplitValue = 10; ///< This and the next are guesses.
inline constexpr double perSplitExchange = 150;
inline constexpr double exposedMemoryTime = 0.32;
inline constexpr double exposedAccessTime = 1.09;
inline constexpr double hiddenByPrefetch = 0.34;

/// The part that a pass slows down by, for each register that it spills.
inline constexpr double perSpilledRegister = 0.05;

/// The last work-groups run with nothing to overlap them.
inline constexpr double tailGroups = 0.87;

// Of a relay.
inline constexpr double perTicket = 1900;        ///< Cycles that a work-group waits for its counters.
inline constexpr double ticketInstructions = 56; ///< For each warp.
inline constexpr double perHandover = 1000;    ///< Cycles from the end of one pass to the start of the next.
inline constexpr double stallWithNoLead = 0.3; ///< The part of the time that is added.
inline constexpr double stallDecay = 1.41;     ///< For a lead of as many work-groups as run at once.
inline constexpr double cyclesBetweenTickets = 5.12; ///< All work-groups draw theirs from one counter.

// The part of a relay's streamed data that takes room in the cache, as the kernel can say so or not.
inline constexpr double perByteWithAdvice = 0.13;
inline constexpr double perByteWithoutAdvice = 0.7; ///< A guess.

} // namespace gpuconv::fusion::cost
