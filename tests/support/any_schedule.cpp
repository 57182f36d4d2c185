#include "support/any_schedule.hpp"

#include "access.hpp"
#include "fusion/suitability.hpp"
#include "support/named_targets.hpp"
#include "tuning/notation.hpp"

#include <cstdlib>
#include <random>

namespace gpuconv::test {
namespace {

using fusion::Schedule;

/// Small problems gain nothing from lots, so most are forced into a relay.
Schedule anySchedule(const fusion::Problem& problem, const Target& target) {
    const std::string key = tuning::keyOf(problem);
    std::seed_seq seeds(key.begin(), key.end());
    std::mt19937 random(seeds);

    std::vector<Schedule> all = fusion::rivalSchedules(problem, target, 3);
    std::ranges::copy(fusion::variationsOf(all[random() % all.size()], problem, target, 2),
                      std::back_inserter(all));
    Schedule schedule = all[random() % all.size()];
    if (!suits(schedule, problem, target) || tuning::parseSchedule(tuning::textOf(schedule)) != schedule) {
        throw std::runtime_error("the tuning file would lose " + tuning::textOf(schedule));
    }

    const auto isHalved = [](const fusion::PassChoice& pass) { return pass.tiling.isHalved; };
    if (target.canRelay && target.limits.sharedBytes >= 16 && schedule.passes.size() > 1 &&
        std::ranges::none_of(schedule.passes, isHalved)) {
        schedule.relayLead = std::array{0, 1, 1, 1, 7, 100}[random() % 6];
    }
    return schedule;
}

} // namespace

Device withAnySchedule(const Device& device) {
    auto state = detail::Access::state(device);
    state.chooser = anySchedule;
    state.target.canRelay = canRelay(device) || std::getenv("GPUCONV_TEST_RELAYS") != nullptr;
    return detail::Access::device(state);
}

Device withRegistersOf(const Device& device, std::string_view target) {
    auto state = detail::Access::state(device);
    state.target.speed = namedTarget(target).speed;
    state.target.limits.registers = state.info.limits.registers = state.target.speed.registersPerThread;
    return detail::Access::device(state);
}

bool canRelay(const Device& device) {
    return detail::Access::state(device).target.canRelay;
}

} // namespace gpuconv::test
