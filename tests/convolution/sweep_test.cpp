#include "support/catch.hpp"
#include "support/check_trials.hpp"
#include "support/trial_options.hpp"
#include "trials/problem.hpp"
#include "trials/random_trial.hpp"

namespace gpuconv::test {
namespace {

std::vector<Trial> randomTrials(unsigned seed, int count, std::int64_t mostElements) {
    std::vector<Trial> trials(count);
    for (int i = 0; i < count; ++i) {
        trials[i] = trials::randomTrial(seed * 100000 + i, {.mostElements = mostElements});
    }
    return trials;
}

std::vector<Trial> smallTrials() {
    return randomTrials(1, 3000, 150);
}

} // namespace

TEST_CASE("Every length from 1 to 300 is right", "[sweep]") {
    std::vector<Trial> trials;
    for (std::int64_t n = 1; n <= 300; ++n) {
        for (const Type type : allTypes) {
            trials.push_back({type, {2, n}, {n}, Mode::Circular});
        }
        trials.push_back({allTypes[n % 4], {n}, {2 * n - 1}, Mode::Same});
    }
    for (Trial& trial : trials) {
        trial.method = Method::Fft;
        trial.mostLaunches = 1;
    }
    checkTrials(trials);
}

TEST_CASE("All input and kernel lengths from 1 to 9 are right in every mode", "[sweep]") {
    std::vector<Trial> trials;
    for (const Mode mode : allModes) {
        for (std::int64_t n = 1; n <= 9; ++n) {
            for (std::int64_t k = 1; k <= 9; ++k) {
                trials.push_back({.input = {n}, .kernel = {k}, .mode = mode, .method = Method::Fft});
                trials.push_back({.type = Type::ComplexFloat64,
                                  .input = {n},
                                  .kernel = {k},
                                  .mode = mode,
                                  .correlate = true,
                                  .method = trials::allMethods[(n + k) % 3]});
            }
        }
    }
    checkTrials(trials);
}

TEST_CASE("The small random specs hold every pair of options that go together", "[sweep]") {
    const std::vector<std::string> missing = pairsMissingFrom(smallTrials());
    CAPTURE(missing);
    CHECK(missing.empty());
}

TEST_CASE("Small random specs are right under tiny limits", "[sweep]") {
    const std::vector<Trial> trials = smallTrials();
    const std::vector<trials::Outcome> outcomes = checkTrials(trials);
    if (outcomes.size() < trials.size()) {
        return;
    }

    checkCoverage(outcomes, {"kernels in a loop", "terms in a loop", "launches: 3", "launches: 5",
                             "for one part of them", "for each slice"});
}

TEST_CASE("Adjoints write zeros for the taps that a short grid leaves out", "[sweep]") {
    std::vector<Trial> trials;
    for (unsigned seed = 300000; trials.size() < 60; ++seed) {
        Trial trial = trials::randomTrial(seed, {.mostElements = 60, .mostAxes = 3});
        if (trial.adjoint && trial.prepareInput && trials::Problem(trial).dropsTaps()) {
            trials.push_back(std::move(trial));
        }
    }
    checkTrials(trials);
}

TEST_CASE("Larger random specs are right under tiny limits", "[sweep]") {
    checkTrials(randomTrials(2, 200, 5000));
}

} // namespace gpuconv::test
