#include "fusion/plan/occupancy.hpp"

#include "fft/factoring.hpp"

#include <algorithm>
#include <ranges>

namespace gpuconv::fusion {
namespace {

/// The driver's own shared memory in each work-group.
constexpr std::int64_t reservedSharedBytes = 1024;

/// The registers that NVIDIA's compiler needs for one butterfly without spills: the values, twiddles under
/// way, and addresses. A long or prime butterfly holds many of its results before it can let go of any
/// sample.
int registersFor(int bins, Type type, bool multiplies) {
    const int words = isDouble(type) ? 2 : 1;
    const int partialSums = fft::isSmooth(bins, 11) && bins <= 32 ? 0 : 6;
    return words * (2 * bins + bins / 2 + partialSums + (multiplies ? 12 : 8)) + 16;
}

/// The registers for the stage that multiplies. With both a filter and `onSpectrum`, each bin has a further
/// factor. NVIDIA's Vulkan compiler loads all the filter's bins before it starts the butterfly.
int multiplyingRegisters(const Pass& pass, const Target& target) {
    const int bins = pass.middle().butterfly.bins();
    const int words = isDouble(pass.type) ? 2 : 1;
    const bool hasFactors = pass.spectrumBytes > 0;
    const int usual =
        registersFor(bins, pass.type, true) + (hasFactors && pass.bins.operand.function ? words * bins : 0);
    return hasFactors && target.speed.isNvidiaVulkan ? std::max(usual, words * (4 * bins + 8) + 8) : usual;
}

/// The registers that a thread needs for the butterflies of its most demanding stage. With a split tile, it
/// holds the values of all its rounds.
std::int64_t butterflyRegisters(const Pass& pass) {
    std::int64_t most = 0;
    for (const Stage& stage : pass.stages) {
        const int bins = stage.butterfly.bins() * pass.blockSize(stage);
        const std::int64_t waiting = pass.mapping.isSplit ? (pass.rounds(stage) - 1) * bins : 0;
        most = std::max(most,
                        registersFor(bins, pass.type, pass.multiplies()) + waiting * sizeOf(pass.type) / 4);
    }
    return most;
}

/// The registers that a thread needs for totals, running sums, held channels, and the partial results that it
/// keeps until the end of the pass.
std::int64_t keptRegisters(const Pass& pass) {
    std::int64_t scalars = 0;
    for (const Stage& stage : pass.stages) {
        scalars += pass.keptScalars(stage) * pass.rounds(stage);
    }
    for (const ArrayView* view : {&pass.source, &pass.bins}) {
        if (const Function* const function = view->operand.function.get()) {
            scalars += std::ranges::count_if(function->writes,
                                             [](const Write& write) { return !write.indices.empty(); });
        }
    }
    return scalars * (isDouble(pass.type) ? 2 : 1);
}

/// All the registers that a thread needs: for butterflies, for mixing channels, and for what it holds across
/// a loop.
std::int64_t neededRegisters(const Pass& pass, const Target& target) {
    if (!pass.multiplies()) {
        return butterflyRegisters(pass) + keptRegisters(pass);
    }
    const std::int64_t perValue = isDouble(pass.type) ? 4 : 2;
    if (pass.isBlockedProduct()) {
        // The sums, the values of two terms, and an address for each item and each row.
        const std::int64_t sums =
            std::int64_t{pass.outputs()} * pass.blockSize(pass.middle()) * (pass.compensatesSum() ? 2 : 1);
        return perValue * sums + (2 * perValue + 1) * (pass.outputs() + pass.blockSize(pass.middle())) + 4;
    }
    const int bins = pass.middle().butterfly.bins();
    const int channels = std::max(pass.inputs(), pass.outputs());
    const std::int64_t mixing =
        multiplyingRegisters(pass, target) + perValue * (channels - 1) * (bins + bins / 2 + 3);

    const int heldChannels = pass.sumTurns() > 1    ? pass.outputs() * (pass.compensatesSum() ? 2 : 1)
                             : pass.bankTurns() > 1 ? pass.inputs()
                                                    : 0;
    const std::int64_t rounds = pass.stages.size() == 1 ? 1 : pass.rounds(pass.middle());
    return std::max<std::int64_t>(butterflyRegisters(pass), mixing) +
           perValue * heldChannels * bins * rounds + keptRegisters(pass);
}

/// Converts a count of registers under NVIDIA's compiler into one under the target's.
std::int64_t onTarget(std::int64_t registers, const Target& target) {
    return static_cast<std::int64_t>(static_cast<double>(registers) * target.speed.registerDemand);
}

/// The registers that each thread can have if this many work-groups share a unit.
std::int64_t availableRegisters(const Pass& pass, int resident, const Target& target) {
    const std::int64_t warps =
        ceilDivide(ceilDivide(pass.mapping.threads, target.speed.lanes) * resident, schedulers);
    return target.speed.registersPerUnit / schedulers / (warps * target.speed.lanes) / 8 * 8;
}

/// The shared memory of a tile with the least padding that avoids bank conflicts. Lines that lie side by side
/// across all banks need none. Otherwise each row of the first butterfly gets a spare cell.
std::int64_t paddedBytes(const Pass& pass) {
    const std::span<const Layout::Mode> modes = pass.mapping.layout.at(Level::Tile);
    const auto isInner = [&](const Layout::Mode& mode) {
        return mode.digit != pass.stages.front().digit &&
               std::ranges::count(pass.stages, mode.digit, &Stage::digit) > 0;
    };
    const std::int64_t bytes = pass.sharedBytes();
    if (pass.stages.size() == 1 || modes.empty() ||
        (!isInner(modes.front()) && modes.front().size * pass.cellBytes() >= cacheLineBytes)) {
        return bytes;
    }
    std::int64_t row = 1;
    for (const Layout::Mode& mode : modes | std::views::filter(isInner)) {
        row *= mode.size;
    }
    const std::int64_t cells = pass.tileSize() + pass.tileSize() / std::max<std::int64_t>(row, 8);
    return std::max(bytes, cells * pass.cellBytes());
}

} // namespace

Target withDefaultRegisters(Target target) {
    constexpr SpeedHints defaults;
    if (target.limits.registers == target.speed.registersPerThread) {
        target.limits.registers = defaults.registersPerThread;
    }
    target.speed.registersPerThread = defaults.registersPerThread;
    target.speed.registersPerUnit = defaults.registersPerUnit;
    target.speed.registerDemand = defaults.registerDemand;
    return target;
}

int mostBins(Type type, const Target& target) {
    int bins = isDouble(type) ? 25 : 40;
    while (bins > 2 && onTarget(registersFor(bins, type, false), target) > target.limits.registers) {
        --bins;
    }
    return bins;
}

int longestPrimeButterfly(Type type, const Target& target, bool maySpill) {
    // Beyond these, a convolution with a chirp takes less time to compile and to run.
    int radix = static_cast<int>(std::min<std::int64_t>(maySpill ? 127 : 61, largestTile(type, target)));
    const bool hasManyRegisters = target.limits.registers >= 128;
    while (radix > mostBins(type, target) &&
           onTarget(registersFor(radix, type, false), target) >
               target.limits.registers * (maySpill && hasManyRegisters ? 3 : 1)) {
        --radix;
    }
    return radix;
}

std::int64_t tileCapacity(Type type, const Target& target) {
    return std::min<std::int64_t>(target.limits.sharedBytes, 256 << 10) / sizeOf(type);
}

std::int64_t registerCapacity(Type type, const Target& target) {
    const std::int64_t registers = std::min<std::int64_t>(target.speed.registersPerUnit,
                                                          target.limits.threads * target.limits.registers);
    return registers * 4 * 9 / 16 / sizeOf(type);
}

std::int64_t splitTileCapacity(Type type, const Target& target) {
    return std::min(2 * tileCapacity(type, target), registerCapacity(type, target));
}

std::int64_t largestTile(Type type, const Target& target) {
    return std::max(
        {tileCapacity(type, target), splitTileCapacity(type, target), std::int64_t{mostBins(type, target)}});
}

int spilledRegisters(const Pass& pass, const Target& target) {
    const std::int64_t most = std::min(availableRegisters(pass, 1, target), target.limits.registers);
    return static_cast<int>(
        std::max<std::int64_t>(onTarget(neededRegisters(pass, target), target) -
                                   std::max(most, onTarget(butterflyRegisters(pass), target)),
                               0));
}

int residentGroups(const Pass& pass, const Target& target) {
    // NVIDIA's Vulkan compiler takes more registers for a split tile than its others do, and spills badly.
    const bool takesMore = target.speed.isNvidiaVulkan && pass.mapping.isSplit;
    const std::int64_t margin = takesMore ? target.limits.registers / 4 : 0;
    if (pass.mapping.isSplit &&
        onTarget(butterflyRegisters(pass), target) + margin > target.limits.registers) {
        return 0;
    }
    // A long prime butterfly spills what a thread cannot hold.
    const bool hasLongPrime = std::ranges::any_of(pass.stages, [&](const Stage& stage) {
        return stage.butterfly.bins() > mostBins(pass.type, target);
    });
    const std::int64_t registers = onTarget(neededRegisters(pass, target), target) -
                                   spilledRegisters(pass, target) + (takesMore ? 6 : 0);
    return residentGroups(pass.mapping.threads,
                          hasLongPrime ? std::min(registers, target.limits.registers) : registers,
                          paddedBytes(pass), target);
}

int squeezedResidentGroups(const Pass& pass, const Target& target) {
    // NVIDIA's compiler seldom spills with this part of the registers that it would like.
    constexpr double leastPart = 0.82;

    // Running sums of several channels, as in a cross spectrum, leave it nothing to spare.
    const bool sumsChannels = pass.runView() != nullptr && pass.multiplies() && pass.outputs() > 1;
    if (!target.features.boundsRegisters || pass.mapping.isSplit || sumsChannels ||
        spilledRegisters(pass, target) > 0) {
        return 0;
    }
    return residentGroups(
        pass.mapping.threads,
        static_cast<std::int64_t>(leastPart * static_cast<double>(neededRegisters(pass, target))),
        paddedBytes(pass), target);
}

int squeezedRegisters(const Pass& pass, const Target& target) {
    const std::int64_t lacking = neededRegisters(pass, target) - spilledRegisters(pass, target) -
                                 availableRegisters(pass, pass.mapping.residentGroups, target);
    return target.features.boundsRegisters ? static_cast<int>(std::max<std::int64_t>(lacking, 0)) : 0;
}

int residentGroups(int threads, std::int64_t registers, std::int64_t sharedBytes, const Target& target) {
    const SpeedHints& speed = target.speed;
    const std::int64_t warps = ceilDivide(threads, speed.lanes);
    const std::int64_t warpRegisters = roundUp(registers, 8) * speed.lanes;
    const std::int64_t byRegisters = speed.registersPerUnit / schedulers / warpRegisters * schedulers / warps;
    const std::int64_t byShared =
        std::max<std::int64_t>(speed.sharedBytesPerUnit / (sharedBytes + reservedSharedBytes), 1);
    const std::int64_t byThreads = speed.threadsPerUnit / (warps * speed.lanes);
    return static_cast<int>(std::min<std::int64_t>({byRegisters, byShared, byThreads, mostResidentGroups}));
}

std::int64_t sharedCellsFor(const Pass& pass, const Target& target) {
    const std::int64_t share =
        target.speed.sharedBytesPerUnit / pass.mapping.residentGroups - reservedSharedBytes;
    return std::min({share / pass.cellBytes(),
                     tileCapacity(pass.type, target) * (pass.mapping.isSplit ? 2 : 1),
                     pass.tileSize() * 9 / 8});
}

std::int64_t spareSharedBytes(const Pass& pass, const Target& target) {
    const std::int64_t share =
        target.speed.sharedBytesPerUnit / pass.mapping.residentGroups - reservedSharedBytes;
    return std::min({share, target.limits.sharedBytes, std::int64_t{32} << 10});
}

std::int64_t cacheBytesLeft(const Pass& pass, const Target& target) {
    // Shared memory and the first-level cache are carved from one memory in steps, and the cache always keeps
    // some of it.
    constexpr std::int64_t step = 32 << 10;

    // A tile that needs padding takes more than the least, if there is room.
    const std::int64_t tile = pass.tileSize() * pass.cellBytes();
    const std::int64_t least = paddedBytes(pass);
    const std::int64_t bytes = least > tile ? std::max(least, tile + tile / 16) : least;
    const std::int64_t unused =
        target.speed.sharedBytesPerUnit - pass.mapping.residentGroups * (bytes + reservedSharedBytes);
    return target.speed.leastCacheBytesPerUnit + std::max<std::int64_t>(unused, 0) / step * step;
}

bool unrollsLoop(const Pass& pass) {
    const std::int64_t products =
        pass.sumTurns() * pass.inputs() * pass.outputs() * pass.middle().butterfly.bins();
    return pass.stages.size() == 1 && pass.sumTurns() > 1 && !pass.bins.operand.function && products <= 128;
}

bool isUnrolled(const Pass& pass, const Stage& stage) {
    // Unrolled rounds put more loads in flight. Past the first stage they only cost registers and compile
    // time.
    constexpr std::int64_t mostValues = 64;
    const std::int64_t terms = pass.stages.size() == 1 ? pass.sumTurns() * pass.inputs() * pass.outputs() : 1;
    return &stage == &pass.stages.front() && !pass.sumsDirectly() &&
           pass.rounds(stage) * pass.blockSize(stage) * stage.butterfly.bins() * terms <= mostValues;
}

bool isWorthTabulating(int size, std::int64_t entries) {
    // A longer table would not stay in the first-level cache.
    return size >= 6 && entries <= (size >= 24 ? 1 << 15 : 1 << 13);
}

std::int64_t prefetchDistance(const Pass& pass, const Target& target) {
    // With few work-groups on a unit, none may be loading while the others compute. Short passes gain
    // nothing.
    const bool starves = pass.multiplies() && !pass.mapping.relay && pass.mapping.residentGroups <= 2 &&
                         pass.stages.size() > 3 && pass.loopDigit() < 0 && !pass.source.operand.isSeparate &&
                         pass.source.operand.hasMemory && !pass.source.operand.addressing;
    const auto strideOf = [&](int digit) { return pass.strideIn(pass.source, digit); };
    const bool isContiguous =
        starves && pass.mapping.stages.front().layout.adjacent(Level::Thread, strideOf) > 1;
    const std::int64_t atOnce = std::int64_t{target.speed.units} * pass.mapping.residentGroups;
    return isContiguous && pass.groups() > atOnce &&
                   std::ranges::all_of(pass.source.axes, &AxisMap::isIdentity)
               ? atOnce
               : 0;
}

bool takesItemsTogether(double spectrumBytes, const Target& target) {
    return spectrumBytes > static_cast<double>(target.speed.lastingBytes);
}

void orderGroups(Pass& convolve, std::int64_t spectrumBytes, const Target& target) {
    if (convolve.isBlockedProduct()) {
        // Work-groups that run together take the same inputs, and those that follow them the same bins of the
        // filter.
        convolve.mapping.layout.orderBy(Level::Group, [&](int d) {
            return std::pair(d != convolve.outputDigit, !convolve.digits[d].sharesFilter);
        });
    } else if (takesItemsTogether(static_cast<double>(spectrumBytes), target)) {
        convolve.mapping.layout.orderBy(Level::Group,
                                        [&](int d) { return !convolve.digits[d].sharesFilter; });
    }
}

bool keepsSpectrum(double bytes, const Target& target) {
    constexpr double partOfCache = 0.12;
    return bytes <= partOfCache * static_cast<double>(target.speed.cacheBytes);
}

} // namespace gpuconv::fusion
