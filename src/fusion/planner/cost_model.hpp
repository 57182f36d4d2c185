#pragma once

#include "support/target.hpp"

namespace gpuconv::fusion {

/// The constants of the cost model for direct sums, fitted to the times of stencils on an H200.
struct StencilCosts {
    // Traffic to device memory
    double perByteOfHalo = 0.651; ///< The part of a byte's cost that a second work-group pays to load it too.
    double perRow = 24.6;         ///< The bytes that each row of a window wastes.
    double perWrittenRow = 71.8;  ///< The same for each row of a tile.
    double perByteWithOneWarp = 0.384; ///< Added to a byte's cost, divided by the resident warps.
    double perLoadRound = 0.00516;     ///< Added to a byte's cost for each vector that a thread loads.

    /// Added to an instruction's cost, divided by the resident warps.
    double perInstructionWithOneWarp = 1.96;

    /// Added to a store's transactions for each vector between those of two threads.
    double perGapInStore = 2.46;

    double perInstruction = 0.725; ///< Cycles of a warp scheduler.
    double perTransaction = 0.773; ///< Cycles of the load and store unit.

    // The instructions of a thread, beyond its arithmetic.
    double instructionsPerGroup = 23.1;
    double instructionsPerTurn = 152;
    double instructionsPerBlock = 21.8;
    double instructionsPerVector = 12.2;
    double instructionsPerElement = 15; ///< In an array whose rows are not contiguous.
    double transactionsPerElement = 8;  ///< The same.
    double instructionsPerTerm = 10;    ///< Where each thread sums by itself.

    // Cycles of latency.
    double perWindow = 629;
    double partOfPrefetched = 0.362;
    double perTurn = 200;
    double perBarrier = 47.2;
    double latencyPerInstruction = 0.342;
    double perTerm = 30; ///< Where each thread sums by itself.

    // These replace the constants of the same names below.
    double exposedMemoryTime = 0.32;
    double exposedAccessTime = 1.09;
    double tailGroups = 0.87;
};

/// The constants of the cost model: a least-squares fit to the times of plans on an H100 and an H200.
/// `gpuconv-fit-costs` fits them anew, and reads their names from this file. All of them are positive.
struct CostConstants {
    StencilCosts stencil; ///< It comes first, as its names do in this file.

    double launchCycles = 3240;        ///< The device's fixed cost for each launch.
    double hostCyclesPerLaunch = 7250; ///< The host's time to start a launch, which short ones wait for.

    // Traffic to device memory. Each constant is a number of bytes to charge at the peak bandwidth.
    double perByte = 1.05; ///< For each byte that is read or written.

    /// Added for each byte read when shared memory leaves the least first-level cache. Loads in flight each
    /// hold a cache line, so a small cache slows them.
    double perByteWithSmallestCache = 0.31;

    double perByteReadAgain = 0.145; ///< For each byte that is read again, from the last-level cache.

    /// Added for each byte, divided by the resident warps: it takes many warps to keep the memory busy.
    double perByteWithOneWarp = 1.9;

    double perBurstRead = 5.35;         ///< For each contiguous range of memory that is read.
    double perUnusedByteOfLine = 0.135; ///< For each byte of a cache line that such a range leaves unused.

    /// For each byte that a write leaves out of a sector, since the rest of the sector has to be fetched.
    double perUnwrittenByteOfSector = 3.82;

    /// Replaces `perUnwrittenByteOfSector` in a pass that works in place, and so has just read the sector.
    double perUnwrittenByteInPlace = 1.15;

    // The last-level cache. Working sets are given as fractions of its size. Each half of the cache keeps its
    // own copy of what it reads, so misses start early.
    double cacheAllHits = 0.125;      ///< A working set up to this size always hits.
    double cacheAllMisses = 1.32;     ///< A working set from this size on always misses.
    double cacheBytesPerCycle = 28.2; ///< The cache's bandwidth to one unit.

    // Issuing instructions, in cycles of one of a unit's warp schedulers.
    double perInstruction = 0.792;

    /// The overhead of a butterfly, beyond its arithmetic and its moves.
    double instructionsPerButterfly = 61.9;

    /// The cost of a warp that idles in a partly filled last round, as a fraction of a busy warp's.
    double perIdleWarp = 0.211;

    double instructionsPerCheck = 1.61; ///< For the test of bounds in each load from an overlap-save segment.

    // Cycles of the load and store unit, for each access of 128 bytes.
    double perSharedAccess = 0.5; ///< For an access to shared memory, or to the filter's spectrum.
    double perLineAccess = 0.769; ///< For an access to a cache line of the source or the sink.

    /// Added for each cache line that a warp stores less than a sector to. Each such store goes to the
    /// last-level cache by itself.
    double perScatteredStore = 3.7;

    /// Added to `perLineAccess` when the first-level cache is smallest.
    double perLineWithSmallestCache = 0.713;

    /// Added if the spectrum does not stay in the first-level cache.
    double perUncachedSpectrumAccess = 0.32;

    // Latency: cycles that a work-group waits, which other resident work-groups can hide.
    double perRound = 90.3;               ///< For each round of each stage.
    double perWarpAtBarrier = 7.6;        ///< For each warp of the work-group, at each exchange.
    double perUnrolledRoundOfLoads = 112; ///< For each further round of a first stage that is unrolled.

    /// Added if the last unrolled round is partly filled, because it cannot start its loads early.
    double perGuardedRoundOfLoads = 1330;

    double perRoundOfLoads = 344; ///< For each round of loads from the source. Unrolled rounds count as one.

    /// For each round that multiplies by a spectrum which does not stay in the first-level cache.
    double perRoundOfUncachedSpectrum = 399;

    /// For each bin of a butterfly beyond 16, where a double bin counts twice. The filter's bins for a long
    /// butterfly cannot all be loaded early.
    double perLateBin = 15.2;

    double perLateUncachedBin = 87.7; ///< Replaces `perLateBin` if the spectrum is not cached.
    double perSplitValue = 23;        ///< For each value that a thread moves through a split tile.
    double perSplitExchange = 59.1;   ///< For each exchange through a split tile.

    /// For each pair of a stage's rounds in a split tile. Rounds are unrolled there, and many of them crowd
    /// the registers and the instruction cache.
    double perSplitRound = 104;

    double exposedMemoryTime = 0.146; ///< The multiple of its time in device memory that a work-group waits.
    double exposedAccessTime = 2.1;   ///< The multiple of its time in the load and store unit that it waits.
    double hiddenByPrefetch = 0.167;  ///< The fraction of the time to read the source that a prefetch hides.

    /// The fraction by which a pass slows down for each register that a thread spills.
    double perSpilledRegister = 0.05;

    /// The same for each register that it must do without, so that more work-groups share a unit.
    double perSqueezedRegister = 0.00363;

    /// The factor on a pass that a chain merges with another, if one work-group fills a unit. Nothing then
    /// loads or stores while the two compute. It is measured on split steps, and not fitted.
    double mergedAlone = 1.2;

    /// The last work-groups of a pass run with nothing to overlap them. That adds this multiple of the time
    /// that one work-group takes alone.
    double tailGroups = 0.616;

    /// The part that counts of the latency which a last wave of fewer work-groups cannot hide.
    double perThinWave = 0.699;

    double cyclesBetweenGroups =
        0.986; ///< The least cycles between the starts of two work-groups on the device.

    // A blocked product.
    double instructionsPerBlockLoad = 2; ///< For each value that a thread loads.
    double perCachedByteOfBlock = 0.436; ///< For each byte from the last-level cache, as a multiple of its
                                         ///< time at `cacheBytesPerCycle`.
    double perTermOfBlock = 270;         ///< Cycles that a thread waits for the values of one term.

    // The extra costs of a relay.
    double perTicket = 2750;          ///< Cycles that a work-group waits for its counters.
    double ticketInstructions = 61.1; ///< Instructions that each warp spends on its work-group's ticket.
    double perHandover = 816;         ///< Cycles from the end of one pass to the start of the next.
    double stallWithNoLead = 0.373;   ///< The fraction of the time that stalls add as the lead approaches 0.

    /// Stalls shrink by exp(-stallDecay) for each lead of as many work-groups as run at once.
    double stallDecay = 1.41;

    /// The least cycles between two tickets, since all work-groups draw theirs from one counter.
    double cyclesBetweenTickets = 8.24;

    // The fraction of a relay's streamed data, which is used only once, that takes room in the last-level
    // cache. It depends on whether the kernel can advise the cache that the data will not be used again.
    double perByteWithAdvice = 0.156;
    double perByteWithoutAdvice = 0.7; ///< A guess.
};

/// The constants for a target: those above, or a set that was fitted to NVIDIA's Vulkan driver.
const CostConstants& costsOf(const Target& target);

/// A target, and the constants to estimate times on it with. Only a fit tries others than its own.
struct CostModel {
    CostModel(const Target& device) : CostModel(device, costsOf(device)) {}
    CostModel(const Target& device, const CostConstants& constants) : target(device), costs(constants) {}

    const Target& target;
    const CostConstants& costs;
};

} // namespace gpuconv::fusion
