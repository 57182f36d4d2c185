#include "fusion/cost_model.hpp"

#include "fft/factoring.hpp"
#include "fft/twiddles.hpp"

#include <algorithm>
#include <cmath>

namespace gpuconv::fusion {
namespace {

constexpr double launchCycles = 4000;
constexpr std::int64_t reservedSharedBytes = 1024;
constexpr int mostResidentGroups = 32;
constexpr int schedulers = 4;

int registersFor(int bins, Type type) {
    const int words = isDouble(type) ? 2 : 1;
    return words * (2 * bins + bins / 2 + 8) + 16;
}

double liveValues(const Pass& pass, const ArrayView& view) {
    double values = 1;
    for (const AxisMap& map : view.axes) {
        values *= static_cast<double>(std::min(map.ahead + map.behind, map.length));
    }
    (void)pass;
    return values;
}

/// Contiguous bytes that the given digits of a tile cover.
double runBytes(const Pass& pass, const ArrayView& view, std::span<const int> digits) {
    std::int64_t run = 1;
    for (bool grew = true; grew;) {
        grew = false;
        for (const int d : digits) {
            if (pass.digits[d].width > 1 && std::abs(pass.strideIn(view, d)) == run) {
                const bool isFirst = d == pass.stages.front().digit || d == pass.stages.back().digit;
                const auto stage =
                    d == pass.stages.front().digit ? &pass.stages.front() : &pass.stages.back();
                run *= isFirst && !isComplex(view.type) ? stage->butterfly.radix : pass.digits[d].width;
                grew = true;
            }
        }
    }
    return static_cast<double>(run * sizeOf(view.type));
}

} // namespace

int mostBins(Type type, const Target& target) {
    int bins = isDouble(type) ? 25 : 40;
    while (bins > 2 && registersFor(bins, type) > target.limits.registers) {
        --bins;
    }
    return bins;
}

std::int64_t tileCapacity(Type type, const Target& target) {
    return std::min<std::int64_t>(target.limits.sharedBytes, 256 << 10) / sizeOf(type);
}

double roughCost(const fft::Butterfly& butterfly) {
    return 14 + static_cast<double>(butterfly.operations()) / butterfly.bins() + 0.05 * butterfly.bins();
}

double roughCost(std::int64_t length) {
    double cost = 20;
    for (const std::int64_t prime : fft::primeFactors(length)) {
        cost += static_cast<double>(fft::Butterfly{static_cast<int>(prime)}.operations()) /
                    static_cast<double>(prime) +
                3.5 * std::log2(prime);
    }
    return cost;
}

int residentGroups(const Pass& pass, const Target& target) {
    const SpeedHints& speed = target.speed;
    int bins = 1;
    for (const Stage& stage : pass.stages) {
        bins = std::max(bins, stage.butterfly.bins());
    }
    const std::int64_t warps = ceilDivide(pass.threads, speed.lanes);
    const std::int64_t warpRegisters = roundUp(registersFor(bins, pass.type), 8) * speed.lanes;
    const std::int64_t sharedBytes = pass.sharedCells() * sizeOf(pass.type);
    const std::int64_t byShared =
        speed.sharedBytesPerUnit / (sharedBytes + sharedBytes / 32 + reservedSharedBytes);
    return static_cast<int>(
        std::min<std::int64_t>({speed.registersPerUnit / schedulers / warpRegisters * schedulers / warps,
                                std::max<std::int64_t>(byShared, 1),
                                speed.threadsPerUnit / (warps * speed.lanes), mostResidentGroups}));
}

std::int64_t sharedCellsFor(const Pass& pass, const Target& target) {
    const std::int64_t share = target.speed.sharedBytesPerUnit / pass.residentGroups - reservedSharedBytes;
    return std::min({share / sizeOf(pass.type), tileCapacity(pass.type, target), pass.tileSize() * 9 / 8});
}

void orderGroups(Pass& convolve, std::int64_t spectrumBytes) {
    if ((spectrumBytes > (4 << 20)) != ((convolve.variant & 2) != 0)) {
        std::ranges::stable_partition(convolve.groupOrder,
                                      [&](int d) { return convolve.spectrum.strides[d] == 0; });
    }
}

double leastCycles(double bytes, const Target& target) {
    return launchCycles + bytes / (target.speed.bytesPerCycle * target.speed.units);
}

double estimateCycles(const Pass& pass, const Target& target) {
    const SpeedHints& speed = target.speed;
    const auto groups = static_cast<double>(pass.groups());
    const double words = isDouble(pass.type) ? 2 : 1;

    std::vector<int> all(pass.digits.size());
    for (int d = 0; d < std::ssize(all); ++d) {
        all[d] = d;
    }
    double memory = 0;
    double transfers = 0;
    for (const bool isSource : {true, false}) {
        const ArrayView& view = isSource ? pass.source : pass.sink;
        const Stage& stage = isSource ? pass.stages.front() : pass.stages.back();
        const double bytes = liveValues(pass, view) * static_cast<double>(sizeOf(view.type)) / groups;
        memory += bytes * (1 + 14 / runBytes(pass, view, all)) / (0.88 * speed.bytesPerCycle);
        transfers += bytes / std::min(128.0, runBytes(pass, view, stage.lanes));
    }

    double issue = 0;
    double latency = 1500;
    for (const Stage& stage : pass.stages) {
        const double bins = stage.butterfly.bins();
        const bool twiddled = pass.digits[stage.digit].weight > 1;
        const bool split = fft::TwiddleTable::isSplit(pass.digits[stage.digit].weight);
        const double rows = twiddled ? fft::TwiddleTable::rowsFor(stage.butterfly) : 0;
        const bool multiplies = stage.steps.size() == 3;
        const double flops = stage.butterfly.operations() * (multiplies ? 2 : 1) +
                             (multiplies ? 4 * bins : 0) + (twiddled ? 8 * (bins - 1) - 4 * rows : 0) +
                             (split ? 6 * rows : 0);
        const double other = 2 * bins + rows * (split ? 2 : 1) + (multiplies ? bins / 2 : 0) + 14;
        const double instructions =
            std::max(flops + other, isDouble(pass.type) ? flops * speed.float64Slowdown : 0);
        const auto warpRounds = static_cast<double>(ceilDivide(pass.butterflies(stage), speed.lanes));
        const int sharedSides =
            (&stage == &pass.stages.front() ? 0 : 1) + (&stage == &pass.stages.back() ? 0 : 1);
        issue += warpRounds * instructions / schedulers;
        transfers += warpRounds * 2 * words * (bins * sharedSides + rows + (multiplies ? bins : 0));
        latency += static_cast<double>(pass.rounds(stage)) * (instructions * 1.5 + 100);
    }

    const double resident = std::min<double>(pass.residentGroups, std::ceil(groups / speed.units));
    const auto cube = [](double x) { return x * x * x; };
    const double busy = std::cbrt(cube(issue) + cube(transfers) + cube(memory));
    const double alone = std::max(latency, issue + 0.5 * transfers) + 0.6 * memory;
    return launchCycles +
           std::max(groups / speed.units, 1.0) * std::cbrt(cube(busy) + cube(alone / resident));
}

} // namespace gpuconv::fusion
