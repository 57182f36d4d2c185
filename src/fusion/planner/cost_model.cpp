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
    .launchCycles = 4990,
    .hostCyclesPerLaunch = 15300,
    .perByte = 1.06,
    .perByteWithSmallestCache = 0.26,
    .perByteReadAgain = 0.182,
    .perByteWithOneWarp = 1.04,
    .perBurstRead = 6.96,
    .perUnusedByteOfLine = 0.23,
    .perUnwrittenByteOfSector = 3.29,
    .perUnwrittenByteInPlace = 1.03,
    .cacheAllHits = 0.64,
    .cacheAllMisses = 1.15,
    .cacheBytesPerCycle = 15.8,
    .perInstruction = 1.07,
    .instructionsPerButterfly = 33.8,
    .perIdleWarp = 0.615,
    .instructionsPerCheck = 1.53,
    .perSharedAccess = 0.667,
    .perLineAccess = 0.929,
    .perScatteredStore = 3.73,
    .perLineWithSmallestCache = 1.87,
    .perUncachedSpectrumAccess = 0.547,
    .perRound = 238,
    .perWarpAtBarrier = 5.03,
    .perUnrolledRoundOfLoads = 247,
    .perGuardedRoundOfLoads = 1650,
    .perRoundOfLoads = 332,
    .perRoundOfUncachedSpectrum = 257,
    .perLateBin = 11.8,
    .perLateUncachedBin = 73.6,
    .perSplitValue = 5.05,
    .perSplitExchange = 63,
    .perSplitRound = 78.6,
    .exposedMemoryTime = 0.213,
    .exposedAccessTime = 2.22,
    .hiddenByPrefetch = 0.155,
    .perSpilledRegister = 0.0156,
    .perSqueezedRegister = 0.004,
    .mergedAlone = 1.2,
    .tailGroups = 2.15,
    .perThinWave = 2.06,
    .cyclesBetweenGroups = 5.07,
    .instructionsPerBlockLoad = 2,
    .perCachedByteOfBlock = 0.8,
    .perTermOfBlock = 300,
    .perTicket = 5100,
    .ticketInstructions = 90.3,
    .perHandover = 1040,
    .stallWithNoLead = 1.92,
    .stallDecay = 3.41,
    .cyclesBetweenTickets = 2.42,
    .perByteWithAdvice = 0.13,
    .perByteWithoutAdvice = 0.546,
};

} // namespace

const CostConstants& costsOf(const Target& target) {
    return target.speed.isNvidiaVulkan ? nvidiaVulkanCosts : usualCosts;
}

} // namespace gpuconv::fusion
