#include "fusion/planner/estimate.hpp"

#include "fft/factoring.hpp"
#include "fft/twiddles.hpp"
#include "fusion/plan/occupancy.hpp"
#include "fusion/planner/product_search.hpp"

#include <algorithm>
#include <cmath>

namespace gpuconv::fusion {
namespace {

/// A contiguous range of memory that a tile reads or writes.
struct Burst {
    double bytes;

    /// The largest power of two, up to a cache line, that divides its start and length.
    std::int64_t alignment;

    /// The bytes that a burst is expected to waste in its partly used blocks, such as sectors or cache lines.
    double unusedBytesOf(std::int64_t block) const {
        return static_cast<double>(block - std::min(alignment, block));
    }
};

/// The size and alignment of the bursts that a tile covers in `view`, which `stage` reads or writes. The
/// digit `fixed` is held constant, and so does not lengthen a burst; -1 holds none.
Burst burstOf(const Pass& pass, const ArrayView& view, const Stage& stage, int fixed) {
    const int digits = static_cast<int>(pass.digits.size());
    std::int64_t length = 1;
    for (int d = digits - 1; d >= 0; --d) {
        if (d != fixed && pass.width(d) > 1 && std::abs(pass.strideIn(view, d)) == length) {
            length *= d == stage.digit && !isComplex(view.type()) ? stage.butterfly.radix : pass.width(d);
            d = digits;
        }
    }

    std::int64_t starts = length | cacheLineBytes;
    for (int d = 0; d < digits; ++d) {
        const std::int64_t stride = std::abs(pass.strideIn(view, d));
        starts |= stride >= length ? stride : 0;
    }
    const std::int64_t size = sizeOf(view.type());
    return {static_cast<double>(length * size), std::min((starts & -starts) * size, cacheLineBytes)};
}

/// The bytes that all work-groups together load from a view or store to it. Positions that are padding, or
/// are cropped, do not count.
double liveBytes(const ArrayView& view) {
    auto bytes = static_cast<double>(sizeOf(view.type()));
    for (const AxisMap& map : view.axes) {
        bytes *= static_cast<double>(std::min(map.ahead + map.behind, map.length));
    }
    return bytes;
}

/// `liveBytes` with each element counted only once. Overlap-save segments load the same elements several
/// times.
double distinctBytes(const ArrayView& view) {
    auto bytes = static_cast<double>(sizeOf(view.type()));
    for (const AxisMap& map : view.axes) {
        bytes *= static_cast<double>(map.line.count);
    }
    return std::min(bytes, liveBytes(view));
}

/// How often a pass transforms each line of its source. A bank repeats the transform for each tile along it,
/// and for each line of that tile.
double repeatsOf(const Pass& pass) {
    double repeats = 1;
    for (int d = 0; d < std::ssize(pass.digits); ++d) {
        if (const Digit& digit = pass.digits[d]; digit.isBank) {
            repeats *= static_cast<double>(pass.groups(d) * (digit.isMixed ? 1 : pass.width(d)));
        }
    }
    return repeats;
}

/// The cache lines that warps touch in moving `bytes`.
double lineAccesses(const Pass& pass, const ArrayView& view, const Stage& stage, double bytes, int lanes) {
    if (stage.has(&view == &pass.source ? Step::Recall : Step::Keep)) {
        return bytes / cacheLineBytes; // Kept bins lie in the order of the threads.
    }
    const Burst burst = burstOf(pass, view, stage, stage.digit);
    const double together = std::min(burst.bytes, static_cast<double>(lanes * sizeOf(view.type())));
    return bytes / together * (together + burst.unusedBytesOf(cacheLineBytes)) / cacheLineBytes;
}

/// Adds the cost of a work-group's loads from the source and stores to the sink. If the pass loops over the
/// runs of a reduction, this is the cost of one turn.
void addTraffic(Demand& demand, const Pass& pass, const CostModel& model) {
    const auto groups = static_cast<double>(pass.groups() * pass.wholeTurns());
    const double loaded = liveBytes(pass.source) * repeatsOf(pass) / groups;
    const double distinct = distinctBytes(pass.source) / groups;
    const double read = distinct + model.costs.perByteReadAgain * (loaded - distinct);
    const bool writesLittle = !pass.sink.operand.hasMemory && pass.runTurns() > 1;
    const double written = writesLittle || pass.sink.isDropped() ? 0 : liveBytes(pass.sink) / groups;
    const Stage& first = pass.stages.front();
    const Stage& last = pass.stages.back();
    const Burst reads = burstOf(pass, pass.source, first, -1);
    const Burst writes = burstOf(pass, pass.sink, last, -1);
    const double crowding = std::pow((28 << 10) / static_cast<double>(cacheBytesLeft(pass, model.target)), 2);
    const double perUnwritten = pass.source.role == pass.sink.role && loaded == distinct
                                    ? model.costs.perUnwrittenByteInPlace
                                    : model.costs.perUnwrittenByteOfSector;

    const auto warps = static_cast<double>(pass.mapping.residentGroups *
                                           ceilDivide(pass.mapping.threads, model.target.speed.lanes));
    const double perCharged =
        (model.costs.perByte + model.costs.perByteWithOneWarp / warps) / model.target.speed.bytesPerCycle;
    demand.reading = perCharged * (read * (1 + model.costs.perByteWithSmallestCache * crowding) +
                                   read / reads.bytes *
                                       (model.costs.perBurstRead + model.costs.perUnusedByteOfLine *
                                                                       reads.unusedBytesOf(cacheLineBytes)));
    demand.writing =
        perCharged * (written + written / writes.bytes * perUnwritten * writes.unusedBytesOf(sectorBytes));
    demand.sourceBytes = distinct;
    demand.sinkBytes = written;
    demand.spectrumBytes = pass.spectrumBytes / groups;
    const double loads = lineAccesses(pass, pass.source, first, loaded, model.target.speed.lanes);
    const double stores = lineAccesses(pass, pass.sink, last, written, model.target.speed.lanes);
    demand.access +=
        (model.costs.perLineAccess + model.costs.perLineWithSmallestCache * crowding) * (loads + stores);

    // Where the tile itself covers no whole sectors, `writing` has that cost.
    const double leastStores = written / std::min<double>(writes.bytes, sectorBytes);
    demand.access += model.costs.perScatteredStore * std::max(stores - leastStores, 0.0);

    const std::int64_t turns = pass.stages.size() == 1 ? 1 : pass.sumTurns();
    demand.waiting += model.costs.perRoundOfLoads *
                      static_cast<double>(turns * (isUnrolled(pass, first) ? 1 : pass.rounds(first)));
    if (isUnrolled(pass, first) && pass.rounds(first) > 1) {
        demand.waiting +=
            model.costs.perUnrolledRoundOfLoads * static_cast<double>(pass.rounds(first) - 1) +
            (pass.butterflies(first) % pass.mapping.threads == 0 ? 0 : model.costs.perGuardedRoundOfLoads);
    }
    if (prefetchDistance(pass, model.target) > 0) {
        demand.waiting -= model.costs.hiddenByPrefetch * read / model.target.speed.bytesPerCycle;
    }
}

/// Whether the filter's spectrum stays in a unit's first-level cache.
bool isSpectrumCached(const Pass& pass, const CostModel& model) {
    return 2 * pass.spectrumBytes <= static_cast<double>(cacheBytesLeft(pass, model.target));
}

/// The instructions that each load from a view takes beyond the load itself. Overlap-save segments test their
/// bounds, and a line that is not linear, such as a reflected one, computes each address anew.
double instructionsPerMappedLoad(const ArrayView& view, const CostModel& model) {
    double instructions = 0;
    for (const AxisMap& map : view.axes) {
        instructions += !map.isIndirect && !map.line.isLinear() ? 5
                        : !map.links.empty()                    ? model.costs.instructionsPerCheck
                                                                : 0;
    }
    return instructions;
}

/// The instructions that a hook's function takes for each value. It is a guess: sizing the function for every
/// candidate would slow planning, and much of it may be tabulated.
double instructionsOf(const std::shared_ptr<const Function>& function) {
    return function ? 6 : 0;
}

/// The larger of two times that run side by side. A near tie adds a little.
double smoothMaximum(double a, double b) {
    return std::sqrt(std::sqrt(a * a * a * a + b * b * b * b));
}

/// What a thread does in one round of a stage, over all channels and turns.
struct Work {
    double arithmetic = 0;     ///< Floating-point instructions.
    double moves = 0;          ///< All other instructions: loads, stores, addresses and hooks.
    double sharedValues = 0;   ///< Values read from shared memory or written to it.
    double spectrumValues = 0; ///< Bins of the filter that are loaded.
    double turns = 1;          ///< How often the pass's loop repeats the stage.
};

Work workOf(const Pass& pass, const Stage& stage, const CostModel& model) {
    const double bins = stage.butterfly.bins();
    const auto sumTurns = static_cast<double>(pass.sumTurns());
    const auto bankTurns = static_cast<double>(pass.bankTurns());
    const bool multiplies = stage.has(Step::Multiply);
    const double forwards =
        stage.has(Step::Forward) ? sumTurns * (multiplies ? pass.inputs() : pass.blockSize(stage)) : 0;
    const double inverses =
        stage.has(Step::Inverse) ? bankTurns * (multiplies ? pass.outputs() : pass.blockSize(stage)) : 0;
    const double loads = pass.joinsLast(stage) ? 0 : forwards > 0 ? forwards : inverses;
    const double stores = pass.joinsNext(stage) ? 0 : inverses > 0 ? inverses : forwards;

    Work work{.arithmetic = (forwards + inverses) * stage.butterfly.operations(),
              .moves = (loads + stores) * (stage.butterfly.radix + bins) / 2,
              .sharedValues = bins * ((&stage == &pass.stages.front() ? 0 : loads) +
                                      (&stage == &pass.stages.back() ? 0 : stores)),
              .turns = multiplies ? sumTurns * bankTurns : stores / pass.blockSize(stage)};
    work.moves += pass.mapping.isSplit ? work.sharedValues : 0;
    if (const std::int64_t stride = pass.digits[stage.digit].weight; stride > 1) {
        const double rows = fft::TwiddleTable::rowsFor(stage.butterfly);
        const double splitRows = fft::TwiddleTable::isSplit(stride) ? rows : 0;
        work.arithmetic += forwards * fft::forwardTwiddleOperations(stage.butterfly) +
                           inverses * fft::inverseTwiddleOperations(stage.butterfly) +
                           (forwards + inverses) * 6 * splitRows;
        work.moves += (forwards + inverses) * (rows + splitRows);
    }
    if (multiplies) {
        work.spectrumValues = work.turns * pass.inputs() * pass.outputs() * bins;
        work.arithmetic += 4 * work.spectrumValues;
        work.moves += work.spectrumValues / 2;
    }
    if (&stage == &pass.stages.front()) {
        work.moves += loads * stage.butterfly.radix * instructionsPerMappedLoad(pass.source, model);
        work.moves += loads * stage.butterfly.radix * instructionsOf(pass.source.operand.function);
    }
    work.moves +=
        multiplies ? work.turns * bins * pass.outputs() * instructionsOf(pass.bins.operand.function) : 0;
    work.moves += &stage == &pass.stages.back()
                      ? stores * stage.butterfly.radix * instructionsOf(pass.sink.operand.function)
                      : 0;
    return work;
}

/// Adds the cost of a work-group's instructions, accesses on the chip and latency in one stage.
void addStage(Demand& demand, const Pass& pass, const Stage& stage, const CostModel& model) {
    const Work work = workOf(pass, stage, model);
    const double words = isDouble(pass.type) ? 2 : 1;
    const auto warpRounds =
        static_cast<double>(ceilDivide(pass.butterflies(stage), model.target.speed.lanes));
    const auto rounds = static_cast<double>(pass.rounds(stage));
    const double accessesPerValue = warpRounds * words * 8 * model.target.speed.lanes / cacheLineBytes;
    const double turns = unrollsLoop(pass) ? 1 : work.turns;

    if (stage.has(Step::Multiply)) {
        const bool cached = isSpectrumCached(pass, model);
        demand.access += accessesPerValue * work.spectrumValues *
                         (model.costs.perSharedAccess + (cached ? 0 : model.costs.perUncachedSpectrumAccess));
        const double lateBins = std::max(words * stage.butterfly.bins() - 16, 0.0);
        demand.waiting +=
            rounds * turns *
            (cached ? model.costs.perLateBin * lateBins
                    : model.costs.perRoundOfUncachedSpectrum + model.costs.perLateUncachedBin * lateBins);
    }

    const double slowed = isDouble(pass.type) ? work.arithmetic * model.target.speed.float64Slowdown : 0;
    const auto warps = static_cast<double>(ceilDivide(pass.mapping.threads, model.target.speed.lanes));
    const double idleWarps = rounds * warps - warpRounds;
    demand.waiting += &stage == &pass.stages.back() ? 0 : turns * model.costs.perWarpAtBarrier * warps;
    demand.issue +=
        (warpRounds + model.costs.perIdleWarp * idleWarps) * model.costs.perInstruction *
        std::max(work.arithmetic + work.moves + turns * model.costs.instructionsPerButterfly, slowed) /
        schedulers;
    demand.access += accessesPerValue * work.sharedValues * model.costs.perSharedAccess;
    demand.waiting += rounds * (turns * model.costs.perRound + words * work.arithmetic + work.moves);
    demand.waiting += pass.mapping.isSplit ? turns * model.costs.perSplitExchange +
                                                 rounds * work.sharedValues * model.costs.perSplitValue +
                                                 turns * rounds * (rounds - 1) / 2 * model.costs.perSplitRound
                                           : 0;
}

} // namespace

double roughCost(const fft::Butterfly& butterfly) {
    return roughExchangeCost + static_cast<double>(butterfly.operations()) / butterfly.bins() +
           0.05 * butterfly.bins();
}

double roughCost(std::int64_t length) {
    double cost = 20;
    for (const std::int64_t prime : fft::primeFactors(length)) {
        const double operations = fft::Butterfly{static_cast<int>(prime)}.operations();
        cost += operations / static_cast<double>(prime) + 3.5 * std::log2(prime);
    }
    return cost;
}

double leastCycles(double bytes, const CostModel& model) {
    return model.costs.launchCycles +
           model.costs.perByte * bytes / (model.target.speed.bytesPerCycle * model.target.speed.units);
}

Demand demandOf(const Pass& pass, const CostModel& model) {
    if (pass.isBlockedProduct()) {
        return productDemand(pass, model);
    }
    Demand demand{.groups = static_cast<double>(pass.groups()),
                  .slowdown = 1 + model.costs.perSpilledRegister * spilledRegisters(pass, model.target) +
                              model.costs.perSqueezedRegister * squeezedRegisters(pass, model.target)};
    addTraffic(demand, pass, model);

    // In a chain, these arrays stay in registers.
    const bool takesOver = pass.source.operand.handedChannels.has_value();
    const bool handsOver = pass.sink.operand.handedChannels.has_value();
    demand.reading = takesOver ? 0 : demand.reading;
    demand.writing = handsOver ? 0 : demand.writing;
    if (takesOver != handsOver && pass.mapping.residentGroups == 1) {
        demand.slowdown *= model.costs.mergedAlone;
    }
    for (const Stage& stage : pass.stages) {
        addStage(demand, pass, stage, model);
    }
    for (double* each : {&demand.issue, &demand.access, &demand.waiting, &demand.reading, &demand.writing,
                         &demand.sourceBytes, &demand.sinkBytes}) {
        *each *= static_cast<double>(pass.wholeTurns());
    }
    for (const Digit& digit : pass.digits) {
        const auto extent = static_cast<double>(digit.extent.bound);
        demand.spectrumReaders *= digit.sharesFilter ? extent : 1;
        demand.filters *= digit.countsFilters ? extent : 1;
    }
    return demand;
}

double missesOf(double bytes, const CostModel& model) {
    const double part = bytes / std::max(static_cast<double>(model.target.speed.cacheBytes), 1.0);
    return std::clamp((part - model.costs.cacheAllHits) /
                          (model.costs.cacheAllMisses - model.costs.cacheAllHits),
                      0.0, 1.0);
}

double Demand::spectrum(const CostModel& model) const {
    return model.costs.perByte * spectrumBytes / model.target.speed.bytesPerCycle;
}

double Demand::alone(double memory, const CostModel& model) const {
    return waiting + model.costs.exposedMemoryTime * memory + model.costs.exposedAccessTime * access;
}

/// Resident work-groups hide each other's waits. The largest demand sets the pace, and near ties add a
/// little.
double Demand::pace(double memory, double resident, const CostModel& model) const {
    const double overlapped = alone(memory, model) / resident;
    return smoothMaximum(memory, std::sqrt(issue * issue + access * access + overlapped * overlapped));
}

double cachedPart(const CostModel& model) {
    return std::min(model.target.speed.bytesPerCycle / model.costs.cacheBytesPerCycle, 1.0);
}

double withLaunch(double cycles, const CostModel& model) {
    const double onDevice = std::pow(model.costs.launchCycles + cycles, 2);
    return std::sqrt(std::hypot(onDevice, model.costs.hostCyclesPerLaunch * model.costs.hostCyclesPerLaunch));
}

double estimateCycles(const Demand& demand, int residentGroups, const CostModel& model) {
    return withLaunch(runningCycles(demand, residentGroups, model), model);
}

double runningCycles(const Demand& demand, int residentGroups, const CostModel& model) {
    const double misses =
        missesOf(demand.groups * (demand.sourceBytes + demand.sinkBytes + demand.spectrumBytes), model);
    const double memory = (demand.reading + demand.writing + demand.spectrum(model)) *
                          std::lerp(cachedPart(model), 1.0, misses);
    const double groupsPerUnit = demand.groups / model.target.speed.units;
    const double pace =
        demand.pace(memory, std::min<double>(residentGroups, std::ceil(groupsPerUnit)), model);
    // The last wave may have too few work-groups to hide each other's waits.
    const double last =
        groupsPerUnit > residentGroups ? std::fmod(std::ceil(groupsPerUnit), residentGroups) : 0;
    const double unhidden = last > 0 ? last * (demand.pace(memory, last, model) - pace) : 0;
    const double steady =
        smoothMaximum(groupsPerUnit * pace, demand.groups * model.costs.cyclesBetweenGroups);
    return (steady + model.costs.perThinWave * unhidden +
            model.costs.tailGroups * demand.alone(memory, model)) *
           demand.slowdown;
}

} // namespace gpuconv::fusion
