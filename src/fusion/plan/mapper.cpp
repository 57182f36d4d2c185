#include "fusion/plan/mapper.hpp"

#include "fusion/plan/exchange.hpp"
#include "fusion/plan/occupancy.hpp"
#include "fusion/plan/tiling.hpp"
#include "support/fail.hpp"

#include <algorithm>
#include <limits>

namespace gpuconv::fusion {

std::vector<Progress> progressOf(const Grid& grid, const Schedule& schedule) {
    std::vector<Progress> all{Progress(grid.lengths)};
    for (const PassChoice& choice : schedule.passes) {
        all.push_back(all.back());
        all.back().advance(choice.factors);
    }
    return all;
}

Pass mapped(PassWork work, const PassChoice& choice, const Target& target, std::int64_t sliceItems) {
    Pass pass{std::move(work)};
    pass.mapping = tiled(pass, choice.tiling, sliceItems);
    checkGroups(pass.groups());

    // A pass may have fewer lines than the one that the choice was made for.
    std::int64_t busiest = 1;
    for (const Stage& stage : pass.stages) {
        busiest = std::max(busiest, pass.butterflies(stage));
    }
    pass.mapping.threads =
        static_cast<int>(std::min<std::int64_t>(choice.threads, roundUp(busiest, target.speed.lanes)));
    pass.mapping.residentGroups = choice.residentGroups;
    arrange(pass, target);
    return pass;
}

void arrange(Pass& pass, const Target& target) {
    pass.mapping.subgroupSize = target.subgroupSize;
    pass.mapping.takeInstructionsOf(target);
    pass.mapping.prefetchDistance = prefetchDistance(pass, target);
    pass.mapping.unrollsLoop = unrollsLoop(pass);
    for (std::size_t s = 0; s < pass.stages.size(); ++s) {
        const Stage& stage = pass.stages[s];
        pass.mapping.stages[s].isUnrolled =
            pass.mapping.isSplit || pass.keptScalars(stage) > 0 || isUnrolled(pass, stage);
    }
    arrangeExchanges(pass, sharedCellsFor(pass, target));
}

void checkGroups(std::int64_t groups) {
    if (constexpr std::int64_t most = std::numeric_limits<std::int32_t>::max(); groups > most) {
        fail(ErrorCode::LimitExceeded, "the plan needs {} work-groups in a launch; the limit is {}", groups,
             most);
    }
}

} // namespace gpuconv::fusion
