#include "fusion/planner/cost_model.hpp"

namespace gpuconv::fusion {
namespace {

constexpr CostConstants usualCosts;

/// A fit to the times of plans on a compute queue of an H200.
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
        },
    .launchCycles = 2080,
    .hostCyclesPerLaunch = 8660,
    .perByte = 1.13,
    .perByteWithSmallestCache = 0.27,
    .perByteReadAgain = 0.331,
    .perByteWithOneWarp = 1.93,
    .perBurstRead = 7.11,
    .perUnusedByteOfLine = 0.213,
    .perUnwrittenByteOfSector = 2.93,
    .perUnwrittenByteInPlace = 1.1,
    .cacheAllHits = 0.362,
    .cacheAllMisses = 0.663,
    .cacheBytesPerCycle = 18.7,
    .perInstruction = 1.51,
    .instructionsPerButterfly = 34.1,
    .perIdleWarp = 0.169,
    .instructionsPerCheck = 1.35,
    .perSharedAccess = 0.572,
    .perLineAccess = 0.821,
    .perLineWithSmallestCache = 1.75,
    .perUncachedSpectrumAccess = 0.492,
    .perRound = 196,
    .perWarpAtBarrier = 6.22,
    .perUnrolledRoundOfLoads = 125,
    .perGuardedRoundOfLoads = 1450,
    .perRoundOfLoads = 851,
    .perRoundOfUncachedSpectrum = 478,
    .perLateBin = 9.76,
    .perLateUncachedBin = 198,
    .perSplitValue = 43,
    .perSplitExchange = 99.4,
    .exposedMemoryTime = 0.221,
    .exposedAccessTime = 0.859,
    .hiddenByPrefetch = 0.211,
    .perSpilledRegister = 0.05,
    .perSqueezedRegister = 0.004,
    .tailGroups = 2.17,
    .instructionsPerBlockLoad = 2,
    .perCachedByteOfBlock = 0.8,
    .perTermOfBlock = 300,
    .perTicket = 4220,
    .ticketInstructions = 55.6,
    .perHandover = 1060,
    .stallWithNoLead = 2.01,
    .stallDecay = 2.63,
    .cyclesBetweenTickets = 5.11,
    .perByteWithAdvice = 0.13,
    .perByteWithoutAdvice = 0.775,
};

} // namespace

const CostConstants& costsOf(const Target& target) {
    return target.speed.isNvidiaVulkan ? nvidiaVulkanCosts : usualCosts;
}

} // namespace gpuconv::fusion
