#include "fusion/speed/occupancy.hpp"

#include "fft/factoring.hpp"

#include <algorithm>

namespace gpuconv::fusion {
namespace {

/// The driver's own shared memory in each work-group.
constexpr std::int64_t reservedSharedBytes = 1024;
constexpr int mostResidentGroups = 32;

/// What NVIDIA's compiler needs to avoid spills: the values, twiddles under way, and addresses. A long or
/// prime butterfly holds many of its results before it can let go of any sample.
int registersFor(int bins, Type type, bool multiplies) {
    const int words = isDouble(type) ? 2 : 1;
    const int partialSums = fft::isSmooth(bins, 11) && bins <= 32 ? 0 : 6;
    return words * (2 * bins + bins / 2 + partialSums + (multiplies ? 12 : 8)) + 16;
}

/// With room for padding.
std::int64_t sharedBytesOf(const Pass& pass) {
    const std::int64_t bytes = pass.sharedCells() * sizeOf(pass.type);
    return bytes + bytes / 32 + reservedSharedBytes;
}

} // namespace

int mostBins(Type type, const Target& target) {
    int bins = isDouble(type) ? 25 : 40;
    while (bins > 2 && registersFor(bins, type, false) > target.limits.registers) {
        --bins;
    }
    return bins;
}

std::int64_t tileCapacity(Type type, const Target& target) {
    return std::min<std::int64_t>(target.limits.sharedBytes, 256 << 10) / sizeOf(type);
}

int residentGroups(const Pass& pass, const Target& target) {
    const SpeedHints& speed = target.speed;
    int bins = 1;
    for (const Stage& stage : pass.stages) {
        bins = std::max(bins, stage.butterfly.bins());
    }
    const std::int64_t warps = ceilDivide(pass.threads, speed.lanes);
    const std::int64_t warpRegisters =
        roundUp(registersFor(bins, pass.type, pass.multiplies()), 8) * speed.lanes;
    const std::int64_t byRegisters = speed.registersPerUnit / schedulers / warpRegisters * schedulers / warps;
    const std::int64_t byShared = std::max<std::int64_t>(speed.sharedBytesPerUnit / sharedBytesOf(pass), 1);
    const std::int64_t byThreads = speed.threadsPerUnit / (warps * speed.lanes);
    return static_cast<int>(std::min<std::int64_t>({byRegisters, byShared, byThreads, mostResidentGroups}));
}

std::int64_t sharedCellsFor(const Pass& pass, const Target& target) {
    const std::int64_t share = target.speed.sharedBytesPerUnit / pass.residentGroups - reservedSharedBytes;
    return std::min({share / sizeOf(pass.type), tileCapacity(pass.type, target), pass.tileSize() * 9 / 8});
}

std::int64_t cacheBytesLeft(const Pass& pass, const Target& target) {
    // The two are carved from one memory in steps, and the cache keeps a least part.
    constexpr std::int64_t step = 32 << 10;
    constexpr std::int64_t least = 28 << 10;
    const std::int64_t unused = target.speed.sharedBytesPerUnit - pass.residentGroups * sharedBytesOf(pass);
    return least + std::max<std::int64_t>(unused, 0) / step * step;
}

bool isUnrolled(const Pass& pass, const Stage& stage) {
    // Written-out rounds put more loads in flight. Past the first stage they only cost registers and compile
    // time.
    constexpr std::int64_t mostValues = 64;
    return &stage == &pass.stages.front() && pass.rounds(stage) * stage.butterfly.bins() <= mostValues;
}

std::int64_t prefetchDistance(const Pass& pass, const Target& target) {
    // With few work-groups on a unit, none may be loading while the others compute. Short passes gain
    // nothing.
    const bool starves = pass.multiplies() && pass.residentGroups <= 2 && pass.stages.size() > 3;
    const Stage& first = pass.stages.front();
    const bool isContiguous =
        starves && !first.lanes.empty() && pass.strideIn(pass.source, first.lanes.front()) == 1;
    const std::int64_t atOnce = std::int64_t{target.speed.units} * pass.residentGroups;
    return isContiguous && pass.groups() > atOnce && std::ranges::all_of(pass.source.axes, &AxisMap::isAffine)
               ? atOnce
               : 0;
}

void orderGroups(Pass& convolve, std::int64_t spectrumBytes) {
    constexpr std::int64_t stayingInCache = 4 << 20;
    if (spectrumBytes > stayingInCache) {
        std::ranges::stable_partition(convolve.groupOrder,
                                      [&](int d) { return convolve.digits[d].sharesKernel; });
    }
}

} // namespace gpuconv::fusion
