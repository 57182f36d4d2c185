#include "fusion/suitability.hpp"

#include "fusion/pass_search.hpp"
#include "fusion/plan.hpp"
#include "fusion/speed/lengths.hpp"
#include "fusion/speed/occupancy.hpp"

namespace gpuconv::fusion {
namespace {

constexpr std::int64_t longestLead = 1 << 20;

/// Whether the factors run through the grid's axes in order, in butterflies that fit in registers.
bool coversGrid(const Schedule& schedule, const Grid& grid, int mostBins) {
    std::vector<std::int64_t> remaining = grid.lengths;
    const auto nextAxis = [&] {
        return std::ranges::find_if(remaining, [](std::int64_t length) { return length > 1; }) -
               remaining.begin();
    };
    if (nextAxis() == std::ssize(remaining)) {
        return schedule.passes.size() == 1 &&
               schedule.passes.front().factors == std::vector<Factor>{{grid.firstAxis, {1, grid.firstKind}}};
    }

    fft::Butterfly::Kind kind = grid.firstKind;
    for (const PassChoice& choice : schedule.passes) {
        for (const auto& [axis, butterfly] : choice.factors) {
            if (axis != nextAxis() || axis == std::ssize(remaining) || butterfly.kind != kind ||
                butterfly.radix < 2 || butterfly.bins() > mostBins ||
                remaining[axis] % butterfly.radix != 0 ||
                (kind == fft::Butterfly::Kind::Folded && butterfly.radix % 2 != 0)) {
                return false;
            }
            remaining[axis] /= butterfly.radix;
            kind = fft::Butterfly::Kind::Complex;
        }
    }
    return nextAxis() == std::ssize(remaining) &&
           std::ranges::none_of(schedule.passes,
                                [](const PassChoice& choice) { return choice.factors.empty(); });
}

} // namespace

bool suits(const Schedule& schedule, const Problem& problem, const Target& target) {
    const Problem transformed = unfolded(problem);
    if (std::ranges::count(methodCandidates(transformed), schedule.method) == 0 ||
        std::ranges::count(lengthCandidates(schedule.method, transformed, target), schedule.lengths) == 0) {
        return false;
    }
    const PassSearch search(transformed, schedule.lengths, target);
    const std::size_t passes = schedule.passes.size();
    if (!coversGrid(schedule, search.grid(), mostBins(problem.type, target)) ||
        (schedule.relayLead &&
         (!search.canRelay() || passes < 2 || *schedule.relayLead < 0 || *schedule.relayLead > longestLead ||
          schedule.passes[passes - 2].threads != schedule.passes.back().threads))) {
        return false;
    }

    Progress progress(search.grid().lengths);
    for (std::size_t p = 0; p < passes; ++p) {
        const bool isRelayed = schedule.relayLead && p + 2 >= passes;
        if (!search.allows(progress, schedule.passes[p]) ||
            (isRelayed && schedule.passes[p].tiling.isHalved)) {
            return false;
        }
        progress = skipped(progress, segmentsOf(schedule.passes[p].factors));
    }
    return true;
}

} // namespace gpuconv::fusion
