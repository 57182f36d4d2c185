#include "fusion/planner/cost_model.hpp"

namespace gpuconv::fusion {
namespace {

constexpr CostConstants usualCosts;

/// A fit to the times of plans on a compute queue of an H100 and an H200.
constexpr CostConstants nvidiaVulkanCosts{
    .stencil =
        {
            .perByteOfHalo = 0.6,
            .perRow = 23.9,
            .perWrittenRow = 65,
            .perByteWithOneWarp = 0.387,
            .perLoadRound = 0.00526,
            .perInstructionWithOneWarp = 2.28,
            .perGapInStore = 2.46,
            .perInstruction = 1.2,
            .perTransaction = 0.912,
            .instructionsPerGroup = 21.3,
            .instructionsPerTurn = 121,
            .instructionsPerBlock = 22.7,
            .instructionsPerVector = 12.9,
            .instructionsPerElement = 15,
            .transactionsPerElement = 8,
            .instructionsPerTerm = 10,
            .perWindow = 937,
            .partOfPrefetched = 0.42,
            .perTurn = 206,
            .perBarrier = 47.4,
            .latencyPerInstruction = 0.352,
            .perTerm = 30,
            .exposedMemoryTime = 0.352,
            .exposedAccessTime = 1.28,
            .tailGroups = 1.93,
        },
    .launchCycles = 8550,
    .hostCyclesPerLaunch = 15100,
    .perByte = 1.06,
    .perByteWithSmallestCache = 0.263,
    .perByteReadAgain = 0.16,
    .perByteWithOneWarp = 0.936,
    .perBurstRead = 9.4,
    .perUnusedByteOfLine = 0.242,
    .perUnwrittenByteOfSector = 3.46,
    .perUnwrittenByteInPlace = 0.985,
    .cacheAllHits = 0.771,
    .cacheAllMisses = 1.06,
    .cacheBytesPerCycle = 15.8,
    .perInstruction = 1.12,
    .instructionsPerButterfly = 27.7,
    .perIdleWarp = 0.577,
    .instructionsPerCheck = 1.59,
    .perSharedAccess = 0.652,
    .perLineAccess = 0.795,

    .perScatteredStore = 3.73,
    .perLineWithSmallestCache = 1.92,
    .perUncachedSpectrumAccess = 0.644,
    .perRound = 227,
    .perWarpAtBarrier = 4.06,
    .perUnrolledRoundOfLoads = 326,
    .perGuardedRoundOfLoads = 1450,
    .perRoundOfLoads = 288,
    .perRoundOfUncachedSpectrum = 231,
    .perLateBin = 12.7,
    .perLateUncachedBin = 64.5,
    .perSplitValue = 4.7,
    .perSplitExchange = 56.3,
    .perSplitRound = 89.1,
    .exposedMemoryTime = 0.177,
    .exposedAccessTime = 2.52,
    .hiddenByPrefetch = 0.153,
    .perSpilledRegister = 0.0155,
    .perSqueezedRegister = 0.004,
    .mergedAlone = 1.2,
    .tailGroups = 1.8,
    .perThinWave = 1.39,
    .cyclesBetweenGroups = 5.85,
    .instructionsPerBlockLoad = 2,
    .perCachedByteOfBlock = 0.8,
    .perTermOfBlock = 300,
    .perTicket = 1750,
    .ticketInstructions = 85.3,
    .perHandover = 1030,
    .stallWithNoLead = 1.77,
    .stallDecay = 5.4,
    .cyclesBetweenTickets = 2.05,
    .perByteWithAdvice = 0.13,
    .perByteWithoutAdvice = 0.526,
};

} // namespace

const CostConstants& costsOf(const Target& target) {
    return target.speed.isNvidiaVulkan ? nvidiaVulkanCosts : usualCosts;
}

} // namespace gpuconv::fusion
