#include "observation.hpp"

#include "fusion/plan/occupancy.hpp"
#include "fusion/plan/relay.hpp"
#include "fusion/planner/direct_estimate.hpp"
#include "fusion/planner/legality.hpp"
#include "fusion/planner/relaying.hpp"
#include "support/named_targets.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

namespace gpuconv::cost_fit {

Observation::Observation(const Timing& timing, const fusion::CanonicalProblem& problem, const Target& target)
    : target_(target), plan_(problem, timing.schedule, target, temporaries_),
      measuredCycles_(timing.seconds * timing.megahertz * 1e6) {}

double Observation::estimatedCycles(const fusion::CostConstants& constants) const {
    const fusion::CostModel model(target_, constants);
    double cycles = 0;
    for (const std::span<const fusion::Pass> passes : fusion::byLaunch(plan_.passes)) {
        const fusion::PassMapping& mapping = passes.front().mapping;
        if (const fusion::Pass& pass = passes.front();
            fusion::sumsDirectly(plan_.problem, plan_.schedule.method)) {
            cycles += mapping.stencil ? stencilCycles(pass, *mapping.stencil, mapping.threads,
                                                      mapping.residentGroups, model)
                                      : plainSumCycles(pass, mapping.threads, model);
            continue;
        }
        // Where the compiler takes no bound on registers, the schedule's count of work-groups has no effect.
        std::vector<fusion::Demand> demands;
        int resident = target_.features.boundsRegisters ? mapping.residentGroups : fusion::mostResidentGroups;
        for (const fusion::Pass& pass : passes) {
            demands.push_back(demandOf(pass, model));
            if (!target_.features.boundsRegisters) {
                resident = std::clamp(residentGroups(pass, target_), 1, resident);
            }
        }
        if (!mapping.relay) {
            cycles += estimateCycles(demands.front(), resident, model);
            continue;
        }
        const fusion::RelayDemand relay{demands, static_cast<double>(mapping.relay->lots), mapping.threads,
                                        resident, passes.front().multiplies()};
        cycles += estimateCycles(relay, plan_.schedule.relayLead.value_or(0), model);
    }
    return cycles;
}

std::vector<Contest> contestsOf(const std::vector<Timing>& timings) {
    std::map<std::tuple<std::string, double, std::uint64_t, int>, std::vector<Timing>> byRow;
    for (const Timing& timing : timings) {
        byRow[{timing.target, timing.bytesPerCycle, timing.seed, timing.row}].push_back(timing);
    }

    std::vector<Contest> contests;
    for (const auto& [row, rivals] : byRow) {
        Target target = namedTarget(rivals.front().target);
        target.speed.bytesPerCycle = rivals.front().bytesPerCycle;
        const fusion::CanonicalProblem problem = problemOf(rivals.front());
        Contest contest;
        for (const Timing& timing : rivals) {
            if (isLegal(timing.schedule, problem, target)) {
                contest.emplace_back(timing, problem, target);
            } else {
                fmt::print(stderr, "left out, since its schedule is not legal: {}\n", lineOf(timing));
            }
        }
        if (!contest.empty()) {
            contests.push_back(std::move(contest));
        }
    }
    return contests;
}

Score scoreOf(const fusion::CostConstants& constants, std::span<const Contest> contests) {
    Score score;
    double observations = 0;
    for (const Contest& contest : contests) {
        const auto estimateOf = [&](const Observation& observation) {
            return observation.estimatedCycles(constants);
        };
        for (const Observation& observation : contest) {
            score.error += std::pow(std::log(estimateOf(observation) / observation.measuredCycles()), 2);
            ++observations;
        }
        const double loss =
            std::ranges::min_element(contest, {}, estimateOf)->measuredCycles() /
                std::ranges::min_element(contest, {}, &Observation::measuredCycles)->measuredCycles() -
            1;
        score.meanLoss += loss / static_cast<double>(contests.size());
        score.worstLoss = std::max(score.worstLoss, loss);
    }
    score.error = std::sqrt(score.error / observations);
    return score;
}

} // namespace gpuconv::cost_fit
