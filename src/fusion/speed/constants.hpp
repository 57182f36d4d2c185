#pragma once

/// The constants of the cost model: a least-squares fit to the times of a few thousand plans on an H100.
namespace gpuconv::fusion::cost {

inline constexpr double launchCycles = 4400;

// Bytes that device memory is charged for.
inline constexpr double perByte = 1.09;
inline constexpr double perByteWithSmallestCache = 0.11; ///< Loads in flight each hold a cache line.
inline constexpr double perByteReadAgain = 0.4;          ///< From the last-level cache.
inline constexpr double perRunRead = 5.8;
inline constexpr double perUnusedByteOfLine = 0.067;
inline constexpr double perUnwrittenByteOfSector = 4.4; ///< The rest of the sector has to be fetched...
inline constexpr double perUnwrittenByteInPlace = 1.0;  ///< ...unless the pass has just read it.

// The last-level cache, in parts of its size. Each half of it keeps its own copy of what it reads.
inline constexpr double cacheAllHits = 0.42;
inline constexpr double cacheAllMisses = 0.92;
inline constexpr double cacheForSpectrum =
    0.12; ///< A relay is faster if it reads a larger one anew for each lot.
inline constexpr double perByteInCache = 0.55; ///< Over that of device memory.

// Cycles of a scheduler.
inline constexpr double perInstruction = 0.89;
inline constexpr double instructionsPerButterfly = 24;
inline constexpr double instructionsPerCheck = 1.5; ///< A load from a segment tests its bounds.

// Cycles of the load and store unit, for 128 bytes.
inline constexpr double perSharedAccess = 0.51;
inline constexpr double perLineAccess = 2.3;
inline constexpr double perLineWithSmallestCache = 1.5;
inline constexpr double partForNeighbouringTap =
    0.4; ///< A direct sum finds most of its samples in the cache.
inline constexpr double perUncachedSpectrumAccess = 1.6;

// Cycles that a work-group waits.
inline constexpr double perRound = 85;
inline constexpr double perRoundOfLoads = 1050;
inline constexpr double perRoundOfUncachedSpectrum = 550;
inline constexpr double perHalvedExchange = 150;
inline constexpr double exposedMemoryTime = 0.3;
inline constexpr double exposedAccessTime = 0.9;
inline constexpr double hiddenByPrefetch = 0.84;

/// The part that a pass slows down by, for each register that it spills.
inline constexpr double perSpilledRegister = 0.05;

/// The last work-groups run with nothing to overlap them.
inline constexpr double tailGroups = 1.3;

// Of a relay.
inline constexpr double perTicket = 1500;        ///< Cycles that a work-group waits for its counters.
inline constexpr double ticketInstructions = 60; ///< For each warp.
inline constexpr double perHandover = 2000;     ///< Cycles from the end of one pass to the start of the next.
inline constexpr double stallWithNoLead = 0.22; ///< The part of the time that is added.
inline constexpr double stallDecay = 2.6;       ///< For a lead of as many work-groups as run at once.
inline constexpr double perByteWithoutAdvice = 0.7; ///< Streamed data then takes room in the cache too.

} // namespace gpuconv::fusion::cost
