#include "fusion/planner/direct_search.hpp"

#include "fusion/plan/mapper.hpp"
#include "fusion/plan/occupancy.hpp"
#include "fusion/plan/tiling.hpp"
#include "fusion/planner/direct_estimate.hpp"
#include "fusion/planner/stencil_shapes.hpp"

namespace gpuconv::fusion {

namespace {

/// Threads that sum by themselves load two operands for each product, which transforms beat beyond this many.
constexpr double mostPlainProducts = 128;

/// A bound on the turns that a thread makes in all loops of a stencil, if it has to mend all its outputs.
double loopTurnsOf(const Stencil& stencil, const DirectSum& sum) {
    double perOutput = sum.mayLackTerms ? 4 : 0;
    for (const SumAxis& axis : sum.axes) {
        perOutput *= axis.terms > 1 ? static_cast<double>(axis.terms + 1) : 1;
    }
    const Stencil::Sweep& last = stencil.sweeps.back();
    const std::int64_t outputs = productOf(last.block) * productOf(last.spread.rounds);
    std::int64_t perTerm = productOf(stencil.loads.rounds) + 2;
    for (const Stencil::Sweep& sweep : stencil.sweeps) {
        perTerm += productOf(sweep.spread.rounds) + 1;
    }
    return static_cast<double>(stencil.planes()) * (static_cast<double>(stencil.sumTurns() * perTerm) +
                                                    static_cast<double>(outputs) * (perOutput + 1));
}

} // namespace

DirectSearch::DirectSearch(const Problem& problem, const Target& target)
    : target_(target), grid_(directGrid(problem)),
      work_(directWork(
          {grid_, problem.type, grid_.input, {}, {}, grid_.output},
          std::make_shared<const DirectSum>(problem, KeptTaps(problem, Method::Direct, 0), grid_))),
      overwritesSamples_(problem.inPlace) {}

Schedule DirectSearch::scheduleOf(int threads, int residentGroups, std::optional<StencilShape> shape) const {
    const PassChoice choice{{{grid_.firstAxis, {1, grid_.firstKind}}}, {threads}, threads, residentGroups};
    return {
        .method = Method::Direct, .lengths = grid_.lengths, .passes = {choice}, .stencil = std::move(shape)};
}

std::optional<Stencil> DirectSearch::stencilOf(const StencilShape& shape, int threads) const {
    constexpr std::int64_t mostLoadRounds = 24;
    std::optional<Stencil> stencil =
        Stencil::of(*work_.direct, work_.axisExtents, work_.type, shape, threads);
    const bool fits = stencil && stencil->sharedBytes() <= target_.limits.sharedBytes &&
                      productOf(stencil->loads.rounds) <= mostLoadRounds &&
                      loopTurnsOf(*stencil, *work_.direct) < target_.loopTurns;
    return fits ? std::move(stencil) : std::nullopt;
}

std::vector<RatedSchedule> DirectSearch::best(std::size_t count, bool isRequired) const {
    BestFew<RatedSchedule> found(count);
    const double copying = overwritesSamples_ ? copyCycles(work_, target_) : 0;
    const auto threads = static_cast<int>(std::min<std::int64_t>(target_.limits.threads, 256));
    if (isRequired || work_.direct->products() <= mostPlainProducts) {
        const Schedule plain = scheduleOf(threads, 1, std::nullopt);
        const Pass pass{work_, tiled(work_, plain.passes.front().tiling)};
        found.add({copying + plainSumCycles(pass, threads, target_), plain});
    }
    forEachStencilShape(work_, target_, [&](const StencilShape& shape, int threadsOfShape) {
        if (const std::optional<Stencil> stencil = stencilOf(shape, threadsOfShape)) {
            const int resident = residentGroupsOf(*stencil, *work_.direct, threadsOfShape, target_);
            if (const double cycles = resident == 0 ? 0
                                                    : copying + stencilCycles(work_, *stencil, threadsOfShape,
                                                                              resident, target_);
                resident > 0 && found.admits(cycles)) {
                found.add({cycles, scheduleOf(threadsOfShape, resident, shape)});
            }
        }
    });
    return std::move(found).list();
}

bool DirectSearch::allows(const Schedule& schedule) const {
    if (schedule.passes.size() != 1 || schedule.relayLead) {
        return false;
    }
    const auto& [factors, tiling, threads, residentGroups] = schedule.passes.front();
    const auto isUpTo = [](std::int64_t number, std::int64_t most) { return number >= 1 && number <= most; };
    return factors.size() == 1 && factors.front().butterfly.radix == 1 &&
           isUpTo(threads, target_.limits.threads) && isUpTo(tiling.lines, 4 * target_.limits.threads) &&
           isUpTo(residentGroups, mostResidentGroups) &&
           (!schedule.stencil || stencilOf(*schedule.stencil, threads));
}

} // namespace gpuconv::fusion
