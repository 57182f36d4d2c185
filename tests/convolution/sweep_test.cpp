#include "support/catch.hpp"
#include "support/check_trials.hpp"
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

} // namespace

TEST_CASE("Every length from 1 to 300 is right", "[sweep]") {
    std::vector<Trial> trials;
    for (std::int64_t n = 1; n <= 300; ++n) {
        for (const Type type : allTypes) {
            trials.push_back(
                {.type = type, .input = {2, n}, .kernel = {n}, .mode = Mode::Circular, .mostLaunches = 1});
        }
        trials.push_back({.type = allTypes[n % 4],
                          .input = {n},
                          .kernel = {2 * n - 1},
                          .mode = Mode::Same,
                          .mostLaunches = 1});
    }
    checkTrials(trials);
}

TEST_CASE("All input and kernel lengths from 1 to 9 are right in every mode", "[sweep]") {
    std::vector<Trial> trials;
    for (const Mode mode : allModes) {
        for (std::int64_t n = 1; n <= 9; ++n) {
            for (std::int64_t k = 1; k <= 9; ++k) {
                trials.push_back({Type::Float32, {n}, {k}, mode});
                trials.push_back({Type::ComplexFloat64, {n}, {k}, mode});
            }
        }
    }
    checkTrials(trials);
}

TEST_CASE("Small random specs are right under tiny limits", "[sweep]") {
    checkTrials(randomTrials(1, 3000, 150));
}

TEST_CASE("Larger random specs are right under tiny limits", "[sweep]") {
    checkTrials(randomTrials(2, 300, 5000));
}

} // namespace gpuconv::test
