#include "support/any_schedule.hpp"
#include "support/catch.hpp"
#include "support/check_trials.hpp"
#include "support/fftw.hpp"
#include "support/test_device.hpp"
#include "trials/fft_trial.hpp"
#include "trials/operation_trial.hpp"
#include "trials/random_trial.hpp"

namespace gpuconv::test {
namespace {

void checkSchedules(std::size_t count, const std::vector<std::string>& words,
                    const std::function<trials::Outcome(unsigned, const Device&)>& run) {
    const auto outcomes =
        checkOutcomes(count, [&](unsigned i) { return run(700000 + i, withAnySchedule(testDevice())); });
    if (outcomes.size() == count && canRelay(testDevice())) {
        checkCoverage(outcomes, words);
    }
}

} // namespace

TEST_CASE("Convolutions are right with any schedule", "[schedules]") {
    checkSchedules(700,
                   {"of 3 passes, over", "of 2 passes, over", "in turn", "for each slice",
                    "for one part of them", "blocks of", "joined to", "swizzled", "copied through"},
                   [](unsigned seed, const Device& device) {
                       return outcomeOf(trials::randomTrial(seed, {.mostElements = 600, .mostAxes = 4}),
                                        device, seed, transformWithFftw);
                   });
}

TEST_CASE("Operations are right with any schedule", "[schedules]") {
    checkSchedules(500, {"of 3 passes, over", "for each slice"}, [](unsigned seed, const Device& device) {
        return trials::outcomeOfOperations(seed, {.mostElements = 400, .mostAxes = 4}, device,
                                           transformWithFftw);
    });
}

TEST_CASE("Transforms are right with any schedule", "[schedules]") {
    checkSchedules(500, {"of 2 passes, over", "for each slice", "joined to", "copied through"},
                   [](unsigned seed, const Device& device) {
                       return outcomeOf(trials::randomFftTrial(seed, {.mostElements = 3000, .mostAxes = 4}),
                                        device, seed, transformWithFftw);
                   });
}

} // namespace gpuconv::test
