#include "fusion/planner/cost_model.hpp"

namespace gpuconv::fusion {
namespace {

constexpr CostConstants usualCosts;

/// A fit to the times of plans on a compute queue of an H100; for direct sums, of an H200.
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
    .launchCycles = 1960,
    .hostCyclesPerLaunch = 8630,
    .perByte = 1.08,
    .perByteWithSmallestCache = 0.271,
    .perByteReadAgain = 0.251,
    .perByteWithOneWarp = 1.06,
    .perBurstRead = 7.34,
    .perUnusedByteOfLine = 0.193,
    .perUnwrittenByteOfSector = 2.91,
    .perUnwrittenByteInPlace = 1.1,
    .cacheAllHits = 0.362,
    .cacheAllMisses = 0.841,
    .cacheBytesPerCycle = 17.9,
    .perInstruction = 1.38,
    .instructionsPerButterfly = 46.7,
    .perIdleWarp = 0.649,
    .instructionsPerCheck = 1.48,
    .perSharedAccess = 0.414,
    .perLineAccess = 1.02,

    .perLineWithSmallestCache = 1.84,
    .perUncachedSpectrumAccess = 0.471,
    .perRound = 351,
    .perWarpAtBarrier = 7.44,
    .perUnrolledRoundOfLoads = 154,
    .perGuardedRoundOfLoads = 2740,
    .perRoundOfLoads = 465,
    .perRoundOfUncachedSpectrum = 354,
    .perLateBin = 10.1,
    .perLateUncachedBin = 108,
    .perSplitValue = 13.8,
    .perSplitExchange = 95.1,
    .exposedMemoryTime = 0.41,
    .exposedAccessTime = 1.06,
    .hiddenByPrefetch = 0.166,
    .perSpilledRegister = 0.0173,
    .perSqueezedRegister = 0.004,
    .mergedAlone = 1.2,
    .tailGroups = 1.73,
    .perThinWave = 0.907,
    .cyclesBetweenGroups = 5.46,
    .instructionsPerBlockLoad = 2,
    .perCachedByteOfBlock = 0.8,
    .perTermOfBlock = 300,
    .perTicket = 5870,
    .ticketInstructions = 69.2,
    .perHandover = 1030,
    .stallWithNoLead = 1.83,
    .stallDecay = 2.79,
    .cyclesBetweenTickets = 3.28,
    .perByteWithAdvice = 0.13,
    .perByteWithoutAdvice = 0.751,
};

} // namespace

const CostConstants& costsOf(const Target& target) {
    return target.speed.isNvidiaVulkan ? nvidiaVulkanCosts : usualCosts;
}

} // namespace gpuconv::fusion
