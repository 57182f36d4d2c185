#include "fusion/planner/direct_estimate.hpp"

#include "fusion/plan/occupancy.hpp"

#include <cmath>

namespace gpuconv::fusion {

namespace {

double bytesOf(const ArrayView& view) {
    double bytes =
        view.operand.hasMemory ? static_cast<double>(sizeOf(view.type()) * view.operand.planes()) : 0;
    for (const AxisMap& map : view.axes) {
        bytes *= static_cast<double>(map.line.count);
    }
    return bytes;
}

/// The scalars of a result, and the multiply-adds of a product.
int partsOf(const DirectSum& sum) {
    return sum.isReal ? 1 : 2;
}

double multipliesOf(const DirectSum& sum) {
    return sum.isReal ? 1 : sum.samples.operand.holdsComplex() && sum.taps.operand.holdsComplex() ? 4 : 2;
}

/// The instructions that take an element between its type in memory and the arithmetic, with any function.
double conversionOf(const ArrayView& view, const Target& target) {
    return (view.type() == Type::Float16 && !target.features.packs ? 10
            : isStorage(view.type())                               ? 3
                                                                   : 0) +
           (view.operand.function ? 6 : 0);
}

/// Whether the elements along a stencil's row are neighbours in an array.
bool hasRows(const ArrayView& view, const Stencil& stencil) {
    return view.axes[stencil.row].line.stride == stencil.colours && view.operand.hasMemory &&
           !view.operand.isSeparate && !view.operand.isPlanar && !isPackedComplex(view.type());
}

std::int64_t tapsOfBlock(const Stencil& stencil, const Stencil::Sweep& sweep, const DirectSum& sum) {
    std::int64_t taps = 1;
    for (int a = 0; a < std::ssize(stencil.axes); ++a) {
        const Stencil::Axis& axis = stencil.axes[a];
        const int along = a == stencil.row && stencil.colourAxis >= 0 ? stencil.colourAxis : a;
        const std::int64_t terms = a == stencil.phased ? std::ssize(sweep.products[a]) : axis.terms;
        taps *= axis.isConvolved && (sweep.factorAxis < 0 || sweep.factorAxis == a) ? terms : 1;
        taps *= !stencil.axes[along].isConvolved && sum.taps.axes[along].length > 1 ? sweep.block[a] : 1;
    }
    return taps;
}

/// The taps that are in a thread's registers at one time. Those of a factor are loaded as they are needed.
std::int64_t heldTaps(const Stencil& stencil, const Stencil::Sweep& sweep, const DirectSum& sum) {
    return tapsOfBlock(stencil, sweep, sum) / (sweep.factorAxis < 0 ? 1 : 2);
}

/// The sums that a thread keeps from one plane of a march to the next.
std::int64_t marchingSums(const Stencil& stencil) {
    return stencil.march < 0 ? 0 : stencil.axes[stencil.march].terms * productOf(stencil.sweeps.back().block);
}

std::int64_t registersOf(const Stencil& stencil, const DirectSum& sum) {
    const std::int64_t window = productOf(stencil.loads.rounds) * stencil.cellScalars();
    std::int64_t working = 0;
    for (const Stencil::Sweep& sweep : stencil.sweeps) {
        const std::int64_t sums = productOf(sweep.block) * (stencil.sumTurns() > 1 ? 2 : 1);
        const std::int64_t taps = heldTaps(stencil, sweep, sum);
        working = std::max(working, (sums + taps) * partsOf(sum) + 2 * std::int64_t{stencil.cellScalars()});
    }
    const std::int64_t marching = marchingSums(stencil) * partsOf(sum);
    const Stencil::Sweep& last = stencil.sweeps.back();
    const std::int64_t shared =
        last.factorAxis < 0 && stencil.phased < 0 ? heldTaps(stencil, last, sum) * partsOf(sum) : 0;
    const std::int64_t scalars =
        stencil.march >= 0 ? marching + window + working : std::max(window + shared, working);
    return scalars * stencil.scalarBytes / 4 + 18 + productOf(stencil.loads.rounds);
}

/// Sets the traffic of a work-group that loads `loaded` bytes, some of which other work-groups load too.
void setTraffic(Demand& demand, const PassWork& work, double loaded, const CostModel& model) {
    demand.sourceBytes = std::min(bytesOf(work.source) / demand.groups, loaded);
    demand.sinkBytes = bytesOf(work.sink) / demand.groups;
    const double perByte = model.costs.perByte / model.target.speed.bytesPerCycle;
    demand.reading =
        perByte * (demand.sourceBytes + model.costs.stencil.perByteOfHalo * (loaded - demand.sourceBytes));
    demand.writing = perByte * demand.sinkBytes;
}

/// What one warp does, in instructions and in transactions of the load and store unit.
struct Effort {
    double arithmetic = 0;
    double others = 0;
    double transactions = 0;
};

void add(Demand& demand, const Effort& effort, double warps, const PassWork& work, const CostModel& model) {
    const double slowed = isDouble(work.type) ? effort.arithmetic * model.target.speed.float64Slowdown : 0;
    demand.issue += warps * model.costs.stencil.perInstruction *
                    std::max(effort.arithmetic + effort.others, slowed) / schedulers;
    demand.access += warps * model.costs.stencil.perTransaction * effort.transactions;
}

double cyclesOfSum(const Demand& demand, int residentGroups, const CostModel& model) {
    CostConstants costs = model.costs;
    costs.exposedMemoryTime = costs.stencil.exposedMemoryTime;
    costs.exposedAccessTime = costs.stencil.exposedAccessTime;
    costs.tailGroups = costs.stencil.tailGroups;
    return estimateCycles(demand, residentGroups, {model.target, costs});
}

} // namespace

int residentGroupsOf(const Stencil& stencil, const DirectSum& sum, int threads, const Target& target) {
    const auto registers = static_cast<std::int64_t>(static_cast<double>(registersOf(stencil, sum)) *
                                                     target.speed.registerDemand);
    return registers > target.limits.registers
               ? 0
               : residentGroups(threads, registers, stencil.sharedBytes(), target);
}

double stencilCycles(const PassWork& work, const Stencil& stencil, int threads, int residentGroups,
                     const CostModel& model) {
    const DirectSum& sum = *work.direct;
    const int lanes = model.target.speed.lanes;
    const StencilCosts& costs = model.costs.stencil;
    Demand demand{.groups = static_cast<double>(productOf(stencil.tilesOver(work.axisExtents)))};
    const auto warpsOf = [&](const Spread& spread) {
        return static_cast<double>(ceilDivide(productOf(spread.threads), lanes) * productOf(spread.rounds));
    };
    const double perCell =
        static_cast<double>(stencil.cellScalars() * stencil.scalarBytes * lanes) / cacheLineBytes;
    const auto turns = static_cast<double>(stencil.planes() * stencil.sumTurns());
    const double windows = stencil.reloads ? turns : static_cast<double>(stencil.planes());

    // Each row of the window wastes the rest of its sectors.
    const Counts& window = stencil.sweeps.front().from.extents;
    const auto sampleBytes = static_cast<double>(sizeOf(work.source.type()));
    const double rowBytes = static_cast<double>(window[stencil.row]) * sampleBytes + costs.perRow;
    const auto rows = static_cast<double>(productOf(window)) / static_cast<double>(window[stencil.row]);
    setTraffic(demand, work, windows * rows * rowBytes, model);
    const auto tileRowBytes = static_cast<double>(stencil.axes[stencil.row].tile * sizeOf(work.sink.type()));
    demand.writing *= 1 + costs.perWrittenRow / tileRowBytes;

    const auto movesOf = [&](const ArrayView& view) {
        const auto bytes = static_cast<double>(stencil.vector * sizeOf(view.type()));
        return hasRows(view, stencil)
                   ? Effort{0,
                            costs.instructionsPerVector + stencil.vector * conversionOf(view, model.target),
                            std::max(bytes * lanes / cacheLineBytes, 1.0)}
                   : Effort{0,
                            stencil.vector *
                                (costs.instructionsPerElement + conversionOf(view, model.target)),
                            stencil.vector * costs.transactionsPerElement};
    };
    add(demand, movesOf(work.source), windows * warpsOf(stencil.loads), work, model);
    add(demand, {0, 0, perCell}, windows * warpsOf(stencil.loads), work, model);
    add(demand, {0, costs.instructionsPerGroup + turns * costs.instructionsPerTurn},
        static_cast<double>(ceilDivide(threads, lanes)), work, model);

    const Stencil::Sweep& last = stencil.sweeps.back();
    for (const Stencil::Sweep& sweep : stencil.sweeps) {
        const auto cells = static_cast<double>(stencil.cellsOfBlock(sweep));
        const double stored =
            &sweep == &last ? 0 : static_cast<double>(productOf(sweep.block)) / stencil.vector;
        const bool marchesApart = &sweep == &last && sweep.factorAxis >= 0;
        const double taps =
            stencil.phased < 0 ? static_cast<double>(tapsOfBlock(stencil, sweep, sum)) / 4 : 0;
        const Effort effort{static_cast<double>(Stencil::productsOfBlock(sweep) +
                                                (marchesApart ? marchingSums(stencil) : 0)) *
                                multipliesOf(sum),
                            cells + stored + taps + costs.instructionsPerBlock,
                            (cells * stencil.bankConflicts(sweep) + stored) * perCell + taps};
        add(demand, effort, turns * warpsOf(sweep.spread), work, model);
        demand.waiting += turns * (costs.perBarrier + static_cast<double>(productOf(sweep.spread.rounds)) *
                                                          (effort.arithmetic + effort.others) *
                                                          costs.latencyPerInstruction);
    }
    if (stencil.phased >= 0) {
        // Neighbouring threads take taps from all over a run of `divisor`.
        const auto taps = static_cast<double>(tapsOfBlock(stencil, last, sum));
        const auto lines = static_cast<double>(std::min<std::int64_t>(
            ceilDivide(stencil.axes[stencil.phased].divisor * sizeOf(sum.taps.type()), cacheLineBytes),
            lanes));
        add(demand, {0, taps * costs.instructionsPerTerm, taps * lines},
            static_cast<double>(ceilDivide(threads, lanes)), work, model);
    }
    const std::int64_t planes = stencil.march < 0 ? 1 : stencil.axes[stencil.march].tile;
    // Where a block is several vectors long, each store of a warp fills only a part of its sectors.
    Effort storing = movesOf(work.sink);
    storing.transactions *=
        1 + costs.perGapInStore * (static_cast<double>(last.block[stencil.row]) / stencil.vector - 1);
    add(demand, storing,
        static_cast<double>(planes * productOf(last.block)) / stencil.vector * warpsOf(last.spread), work,
        model);

    const bool prefetches = stencil.march >= 0 && !stencil.reloads && hasRows(work.source, stencil);
    const double waits =
        hasRows(work.source, stencil) ? 1 : static_cast<double>(productOf(stencil.loads.rounds));
    demand.waiting += costs.perWindow * (1 + waits * windows * (prefetches ? costs.partOfPrefetched : 1));
    const auto warps = static_cast<double>(residentGroups * ceilDivide(threads, lanes));
    demand.reading *= 1 + costs.perByteWithOneWarp / warps +
                      costs.perLoadRound * static_cast<double>(productOf(stencil.loads.rounds));
    demand.issue *= 1 + costs.perInstructionWithOneWarp / warps;
    demand.waiting += turns * costs.perTurn;
    return cyclesOfSum(demand, residentGroups, model);
}

double plainSumCycles(const Pass& pass, int threads, const CostModel& model) {
    const DirectSum& sum = *pass.direct;
    const double products = sum.products();
    Demand demand{.groups = static_cast<double>(pass.groups())};
    setTraffic(demand, pass, bytesOf(pass.source) / demand.groups, model);
    const Effort effort{
        products * multipliesOf(sum),
        products * (model.costs.stencil.instructionsPerTerm + conversionOf(pass.source, model.target)) + 30,
        products * 3};
    add(demand, effort, static_cast<double>(ceilDivide(threads, model.target.speed.lanes)), pass, model);
    demand.waiting = model.costs.stencil.perWindow + products * model.costs.stencil.perTerm;
    return cyclesOfSum(demand, residentGroups(threads, 48, 0, model.target), model);
}

double copyCycles(const PassWork& work, const CostModel& model) {
    return leastCycles(2 * bytesOf(work.sink), model);
}

} // namespace gpuconv::fusion
