#include "fusion/planner/pass_search.hpp"

#include "fusion/plan/occupancy.hpp"
#include "fusion/plan/plan.hpp"
#include "fusion/plan/tiling.hpp"
#include "fusion/planner/ranking.hpp"
#include "fusion/planner/relaying.hpp"

#include <map>

namespace gpuconv::fusion {
namespace {

/// How many choices are kept for each pass of a relay and each work-group size, before they are tried in
/// pairs.
constexpr std::size_t mostLegs = 8;

/// A builder of passes to be rated. The real workspace depends on the schedule, which is not known yet, so
/// this assumes one with much the same strides.
PassBuilder builderOf(const Grid& grid, Type type) {
    const auto around = [&](const ArrayView& end) {
        std::vector<std::int64_t> extents(grid.lengths.size());
        std::ranges::transform(end.axes, extents.begin(), &AxisMap::length);
        return workspaceView(type, extents);
    };
    return {grid, type, grid.input, around(grid.input), around(grid.output), grid.output};
}

/// The bins that a pass's first butterfly keeps, divided by those that `advanced` assumes. Later passes grow
/// by this factor. A real butterfly of radix 8 keeps 5 bins and not 4, which gives 1.25.
double growthOf(const PassChoice& choice) {
    const fft::Butterfly& first = choice.factors.front().butterfly;
    return first.bins() / first.gain();
}

bool endsTransform(const Progress& progress, std::span<const AxisPortion> portions) {
    return remainingValues(advanced(progress, portions)) == 1;
}

} // namespace

/// A choice for one of the two passes of a relay.
struct PassSearch::Leg {
    PassChoice choice;
    std::vector<Demand> demands; ///< One for each of the passes that `Visit` receives.
    Lots lots;
    double rank = 0; ///< Its cycles if the cache held all the data.
};

std::vector<AxisPortion> portionsOf(std::span<const Factor> factors) {
    std::vector<AxisPortion> portions;
    for (const auto& [axis, butterfly] : factors) {
        if (portions.empty() || portions.back().axis != axis) {
            portions.push_back({axis, 1, butterfly.kind});
        }
        portions.back().length *= butterfly.radix;
    }
    return portions;
}

Progress advanced(Progress progress, std::span<const AxisPortion> portions) {
    for (const auto& [axis, length, kind] : portions) {
        progress.advance({axis, {static_cast<int>(length), kind}},
                         kind == fft::Butterfly::Kind::Complex ? length : ceilDivide(length, 2));
    }
    return progress;
}

double leastCycles(const Problem& problem, const Target& target) {
    const std::int64_t elementBytes = std::min(sizeOf(problem.input.type), sizeOf(problem.output.type));
    return leastCycles(2.0 * static_cast<double>(elementsOf(problem, outputArray) * elementBytes), target);
}

double leastCycles(const Problem& problem, const Grid& grid, int passes, const Target& target) {
    const int trips = problem.isTransform() ? passes : 2 * passes - 1;
    const bool sharesPasses =
        !problem.isTransform() && !(relaysForward(problem, grid) && relaysInverse(problem, grid));
    const int relayed = !target.features.relays || passes == 1 ? 0 : problem.isTransform() ? 2 : 3;
    return leastCycles(problem, target) *
           std::max((sharesPasses ? passes : trips) - relayed * (1 - cachedPart(target)), 1.0);
}

PassSearch::PassSearch(const Problem& problem, const std::vector<std::int64_t>& lengths, const Target& target,
                       std::optional<fft::Butterfly::Kind> kind, Multiply multiply)
    : problem_(problem), grid_(problem, lengths, kind), target_(target),
      builder_(builderOf(grid_, problem.type)), multiply_(multiply) {}

ProductWork PassSearch::productWork(const Progress& progress, std::span<const Factor> factors) const {
    Progress done = progress;
    done.advance(factors);
    return {builder_, progress, factors, binsView(grid_, problem_.type, done, grid_.input),
            binsView(grid_, problem_.type, done, grid_.output)};
}

PassWork PassSearch::product() const {
    std::vector<AxisPortion> all;
    for (int g = 0; g < std::ssize(grid_.lengths); ++g) {
        if (grid_.lengths[g] > 1) {
            all.push_back(
                {g, grid_.lengths[g], all.empty() ? grid_.firstKind : fft::Butterfly::Kind::Complex});
        }
    }
    const Factor none = productFactor(grid_);
    return productWork(advanced(Progress(grid_.lengths), all), {&none, 1}).product;
}

/// The passes that take some factors, not yet tiled: a forward pass and its inverse, or just one.
std::vector<Pass> PassSearch::passesOf(const Progress& progress, std::span<const Factor> factors) const {
    const bool isLast = endsTransform(progress, portionsOf(factors));
    std::vector<Pass> passes;
    if (isLast && multiply_ == Multiply::Blocked) {
        ProductWork work = productWork(progress, factors);
        passes.push_back({std::move(work.forward)});
        passes.push_back({std::move(work.inverse)});
        return passes;
    }
    const PassRole forward = problem_.kind == Problem::Kind::Inverse ? PassRole::Inverse : PassRole::Forward;
    passes.push_back({builder_.pass(progress, factors, isLast ? lastRoleOf(problem_) : forward)});
    if (!isLast && !problem_.isTransform()) {
        passes.push_back({builder_.pass(progress, factors, PassRole::Inverse)});
    }
    return passes;
}

/// Whether the problem's totals, if it has any, allow a pass with these factors. Totals need the whole
/// transform in one pass.
bool PassSearch::mayTake(const Progress& progress, std::span<const Factor> factors) const {
    return grid_.totals.empty() || (grid_.holdsTotals() && progress.remaining == grid_.lengths &&
                                    endsTransform(progress, portionsOf(factors)));
}

bool PassSearch::canRelay() const {
    return target_.features.relays && multiply_ == Multiply::Fused &&
           tileCapacity(problem_.type, target_) > 0 &&
           (relaysForward(problem_, grid_) || relaysInverse(problem_, grid_));
}

Factorings PassSearch::factoringsOf(const Progress& progress, std::span<const AxisPortion> portions,
                                    std::size_t count) const {
    const int bins = mostBins(problem_.type, target_);
    Factorings all = factorCandidates(portions, {bins, bins}, count);
    if (const int lastBins = mostMixedBins(grid_, bins);
        lastBins < bins && multiply_ == Multiply::Fused && endsTransform(progress, portions)) {
        std::ranges::move(factorCandidates(portions, {bins, lastBins}, count), std::back_inserter(all));
    }
    if (multiply_ == Multiply::Fused && !problem_.mayBeMerged() && progress.done.empty() &&
        endsTransform(progress, portions)) {
        std::ranges::move(withCopies(portions, {bins, bins}, problem_.isTransform()),
                          std::back_inserter(all));
    }
    return all;
}

void PassSearch::forEachChoice(const Progress& progress, const Factorings& factorings, bool isRelayed,
                               const Visit& visit) const {
    for (const std::vector<Factor>& factors : factorings) {
        if (mayTake(progress, factors)) {
            std::vector<Pass> passes = passesOf(progress, factors);
            forEachTiling(factors, passes, isRelayed, visit);
        }
    }
}

void PassSearch::forEachTiling(const std::vector<Factor>& factors, std::span<Pass> passes, bool isRelayed,
                               const Visit& visit) const {
    Pass& largest = *std::ranges::max_element(passes, {}, &Pass::lines);
    for (const Tiling& tiling : tilingCandidates(largest, target_)) {
        if (isRelayed && tiling.isSplit) {
            continue;
        }
        for (Pass& pass : passes) {
            pass.mapping = tiled(pass, tiling);
        }
        for (const int threads : (isRelayed ? relayThreadCandidates : threadCandidates)(largest, target_)) {
            largest.mapping.threads = threads;
            const auto visitWith = [&](int resident) {
                for (Pass& pass : passes) {
                    pass.mapping.threads = threads;
                    pass.mapping.residentGroups = resident;
                }
                visit({factors, tiling, threads, resident}, passes);
            };
            if (const int resident = residentGroups(largest, target_); resident > 0) {
                visitWith(resident);
                if (const int more = squeezedResidentGroups(largest, target_); more > resident) {
                    visitWith(more);
                }
            }
        }
    }
}

bool PassSearch::allows(const Progress& progress, const PassChoice& choice) const {
    return mayTake(progress, choice.factors) &&
           isWithinLimits(passesOf(progress, choice.factors).front(), choice, target_);
}

std::vector<Rated> PassSearch::alone(const Progress& progress, const Factorings& factorings, double rest,
                                     std::size_t count) const {
    BestFew<Rated> best(count);
    forEachChoice(progress, factorings, false, [&](const PassChoice& choice, std::span<const Pass> passes) {
        const bool isOnly = multiply_ == Multiply::Fused && progress.remaining == grid_.lengths &&
                            endsTransform(progress, portionsOf(choice.factors));
        double cycles = rest * (growthOf(choice) - 1);
        cycles +=
            isOnly && overwritesInput(problem_, grid_, choice.tiling) ? leastCycles(problem_, target_) : 0;
        for (const Pass& pass : passes) {
            cycles += best.admits(cycles)
                          ? estimateCycles(demandOf(pass, target_), pass.mapping.residentGroups, target_)
                          : 0;
        }
        if (best.admits(cycles)) {
            best.add({cycles, {choice}});
        }
    });
    return std::move(best).list();
}

/// The choices for the pass at `progress`, in a relay that begins at `start`. For each work-group size, it
/// keeps those that would be fastest if the cache held all the data.
std::vector<PassSearch::Leg> PassSearch::legsOf(const Progress& start, const Progress& progress,
                                                const Factorings& factorings) const {
    Target cached = target_;
    cached.speed.cacheBytes = maxElements;

    std::map<int, std::vector<Leg>> byThreads;
    forEachChoice(progress, factorings, true, [&](const PassChoice& choice, std::span<const Pass> passes) {
        Leg leg{choice, {}, lotsOf(passes.front(), grid_, start)};
        for (const Pass& pass : passes) {
            leg.demands.push_back(demandOf(pass, target_));
            leg.rank +=
                estimateCycles(leg.demands.back(), pass.mapping.residentGroups, cached) * growthOf(choice);
        }
        if (passes.size() > 1) {
            const Lots inverse = lotsOf(passes.back(), grid_, start);
            leg.lots = !relaysForward(problem_, grid_)  ? inverse
                       : relaysInverse(problem_, grid_) ? common(leg.lots, inverse)
                                                        : leg.lots;
        }
        byThreads[choice.threads].push_back(std::move(leg));
    });

    std::vector<Leg> legs;
    for (auto& [threads, some] : byThreads) {
        keepBest(some, mostLegs, [](const Leg& leg) { return leg.rank; });
        std::ranges::move(some, std::back_inserter(legs));
    }
    return legs;
}

/// If a relay can take only one of the outer leg's forward and inverse passes, the cycles of the other, which
/// has a launch of its own. Otherwise 0.
double PassSearch::cyclesOutsideRelay(const Leg& outer) const {
    const bool takesForward = relaysForward(problem_, grid_);
    if (outer.demands.size() == 1 || takesForward == relaysInverse(problem_, grid_)) {
        return 0;
    }
    return estimateCycles(outer.demands[takesForward ? 1 : 0], outer.choice.residentGroups, target_);
}

std::vector<Rated> PassSearch::relayed(const Progress& progress, const Factorings& outer,
                                       const Factorings& last, std::size_t count) const {
    const bool takesForward = relaysForward(problem_, grid_);
    const bool takesInverse = relaysInverse(problem_, grid_);
    if (!canRelay() || outer.empty()) {
        return {};
    }
    const std::vector<Leg> outerLegs = legsOf(progress, progress, outer);
    const std::vector<Leg> lastLegs = legsOf(progress, advanced(progress, portionsOf(outer.front())), last);

    BestFew<Rated> best(count);
    std::vector<Demand> demands;
    for (const Leg& first : outerLegs) {
        const double outside = cyclesOutsideRelay(first);
        for (const Leg& second : lastLegs) {
            if (second.choice.threads != first.choice.threads) {
                continue;
            }
            demands.assign(takesForward ? 1 : 0, first.demands.front());
            demands.push_back(second.demands.front());
            demands.back().groups *= growthOf(first.choice);
            demands.insert(demands.end(), takesInverse ? 1 : 0, first.demands.back());

            const bool isOneLot =
                progress.remaining == grid_.lengths && overwritesInput(problem_, grid_, second.choice.tiling);
            const RelayDemand relay{
                demands, isOneLot ? 1 : static_cast<double>(countOf(common(first.lots, second.lots))),
                first.choice.threads, std::min(first.choice.residentGroups, second.choice.residentGroups),
                !takesForward && !problem_.isTransform()};
            std::vector<std::int64_t> leads = leadCandidates(relay, target_);
            keepBest(leads, 1, [&](std::int64_t lead) { return estimateCycles(relay, lead, target_); });
            if (const double cycles = outside + estimateCycles(relay, leads.front(), target_);
                best.admits(cycles)) {
                best.add({cycles, {first.choice, second.choice}, leads.front()});
            }
        }
    }
    return std::move(best).list();
}

} // namespace gpuconv::fusion
