#include "support/any_schedule.hpp"
#include "fusion/planner/planner.hpp"

#include "fusion/plan/mapper.hpp"
#include "fusion/plan/plan.hpp"
#include "fusion/planner/cuts.hpp"
#include "fusion/planner/legality.hpp"
#include "fusion/planner/product_search.hpp"
#include "runtime/handles.hpp"
#include "support/named_targets.hpp"
#include "tuning/notation.hpp"

#include <cstdlib>
#include <random>

namespace gpuconv::test {
namespace {

using fusion::Schedule;

/// One pass on random lengths, as another release might have stored. Most are lengths that the planner would
/// not propose.
std::optional<Schedule> onAnyLengths(const fusion::CanonicalProblem& given, const Target& target,
                                     std::mt19937& random) {
    const fusion::Problem problem = fusion::unfolded(given);
    for (int tries = 0; tries < 30; ++tries) {
        Schedule schedule{random() % 2 == 0 ? Method::Fft : Method::OverlapSave};
        for (const fusion::Axis& axis : problem.axes) {
            const std::int64_t most = axis.lags.size() > 1 ? 2 * shortestPaddedLength(problem, axis) : 1;
            const auto length = 1 + static_cast<std::int64_t>(random() % most);
            schedule.lengths.push_back(most > 1 && axis.period() > 0 && random() % 3 == 0 ? axis.period()
                                                                                          : length);
        }
        if (!hasLegalLengths(schedule, given, target)) {
            continue;
        }
        const fusion::PassSearch search(problem, schedule.lengths, target);
        const fusion::Progress start(search.grid().lengths);
        for (const auto& cut : cutCandidates(search.grid(), start, 1, problem.type, target)) {
            for (const fusion::Rated& rated : search.alone(start, search.factoringsOf(start, cut, 2), 0, 1)) {
                schedule.passes = rated.passes;
                return schedule;
            }
        }
    }
    return std::nullopt;
}

/// The same factors around any blocked product, if the problem can have one. Small problems would never
/// choose it.
std::optional<Schedule> withAnyProduct(Schedule schedule, const fusion::CanonicalProblem& given,
                                       const Target& target, std::mt19937& random) {
    const fusion::Problem problem = fusion::unfolded(given);
    if (schedule.method == Method::Direct) {
        return std::nullopt;
    }
    const fusion::PassSearch search(problem, schedule.lengths, target, std::nullopt,
                                    fusion::Multiply::Blocked);
    if (!allowsProduct(problem, search.grid())) {
        return std::nullopt;
    }
    const std::vector<fusion::Progress> progress = progressOf(search.grid(), schedule);
    for (std::size_t p = 0; p < schedule.passes.size(); ++p) {
        schedule.passes[p] =
            search.alone(progress[p], {schedule.passes[p].factors}, 0, 1).at(0).passes.front();
    }
    const std::vector<fusion::Rated> products =
        productChoices(search.product(), productFactor(search.grid()), target, 100);
    if (products.empty()) {
        return std::nullopt;
    }
    schedule.product = products[random() % products.size()].passes.front();
    schedule.relayLead.reset();
    return schedule;
}

/// Small problems gain nothing from lots, so most are forced into a relay.
Schedule anySchedule(const fusion::CanonicalProblem& problem, const Target& target) {
    const std::string key = tuning::keyOf(problem);
    std::seed_seq seeds(key.begin(), key.end());
    std::mt19937 random(seeds);

    std::vector<Schedule> all = fusion::rivalSchedules(problem, target, 3);

    // A small problem's best stencils are much alike. None of them marches, for one.
    const Schedule varied = all[random() % all.size()];
    std::ranges::copy(fusion::variationsOf(varied, problem, target, varied.stencil ? 200 : 2),
                      std::back_inserter(all));
    Schedule schedule = all[random() % all.size()];
    if (std::mt19937 lengths = random; schedule.passes.size() == 1 && lengths() % 2 == 0) {
        schedule = onAnyLengths(problem, target, lengths).value_or(schedule);
    }
    if (std::mt19937 blocks = random; blocks() % 3 > 0) {
        schedule = withAnyProduct(schedule, problem, target, blocks).value_or(schedule);
    }
    if (!isLegal(schedule, problem, target) || tuning::parseSchedule(tuning::textOf(schedule)) != schedule) {
        throw std::runtime_error("the tuning file would lose " + tuning::textOf(schedule));
    }

    const auto isSplit = [](const fusion::PassChoice& pass) { return pass.tiling.isSplit; };
    if (target.features.relays && target.limits.sharedBytes >= 16 && schedule.passes.size() > 1 &&
        !schedule.product && std::ranges::none_of(schedule.passes, isSplit)) {
        schedule.relayLead = std::array{0, 1, 1, 1, 7, 100}[random() % 6];
    }
    return schedule;
}

} // namespace

Device withAnySchedule(const Device& device) {
    auto state = stateOf(device);
    state.chooser = anySchedule;
    state.target.speed.lastingBytes = 0; // So that small spectra too get the order of large ones.
    state.target.features.relays = canRelay(device) || std::getenv("GPUCONV_TEST_RELAYS") != nullptr;
    return makeDevice(state);
}

Device withSeveralPasses(const Device& device) {
    auto state = stateOf(device);
    state.chooser = [](const fusion::CanonicalProblem& problem, Target target) {
        target.limits.sharedBytes = 256;
        return fusion::chooseSchedule(problem, target);
    };
    return makeDevice(state);
}

Device withRegistersOf(const Device& device, std::string_view target) {
    auto state = stateOf(device);
    state.target.speed = namedTarget(target).speed;
    state.target.limits.registers = state.info.limits.registers = state.target.speed.registersPerThread;
    return makeDevice(state);
}

bool canRelay(const Device& device) {
    return stateOf(device).target.features.relays;
}

} // namespace gpuconv::test
