#include "support/check_trials.hpp"

#include "support/catch.hpp"
#include "support/fftw.hpp"
#include "support/test_device.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <numeric>
#include <random>
#include <thread>

namespace gpuconv::test {
namespace {

long environmentNumber(const char* name, long otherwise) {
    const char* const text = std::getenv(name);
    return text == nullptr ? otherwise : std::stol(text);
}

/// The trials that this run takes: always the same ones, and never none.
std::vector<std::size_t> pickedTrials(std::size_t count) {
    std::vector<std::size_t> all(count);
    std::iota(all.begin(), all.end(), 0);
    std::ranges::shuffle(all, std::mt19937(count));

    std::vector<std::size_t> picked;
    const std::size_t parts = environmentNumber("GPUCONV_TEST_PARTS", 1);
    for (std::size_t i = environmentNumber("GPUCONV_TEST_PART", 0) % count; i < count; i += parts) {
        picked.push_back(all[i]);
    }
    return picked;
}

} // namespace

std::vector<trials::Outcome> checkOutcomes(std::size_t count,
                                           const std::function<trials::Outcome(unsigned)>& run) {
    testDevice(); // A missing device ends the program, which it should do before there are threads.
    const std::vector<std::size_t> picked = pickedTrials(count);
    std::vector<trials::Outcome> outcomes(picked.size());

    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
        for (std::size_t i = next++; i < picked.size(); i = next++) {
            outcomes[i] = run(picked[i]);
        }
    };
    std::vector<std::thread> workers(environmentNumber("GPUCONV_TEST_THREADS", 2));
    std::ranges::generate(workers, [&] { return std::thread(work); });
    std::ranges::for_each(workers, &std::thread::join);

    for (std::size_t i = 0; i < picked.size(); ++i) {
        INFO("trial " << picked[i] << ": " << outcomes[i].spec);
        INFO(outcomes[i].fault.value_or(""));
        CHECK_FALSE(outcomes[i].fault.has_value());
    }
    return outcomes;
}

std::vector<trials::Outcome> checkTrials(const std::vector<Trial>& trials) {
    return checkOutcomes(
        trials.size(), [&](unsigned i) { return outcomeOf(trials[i], testDevice(), i, transformWithFftw); });
}

void checkCoverage(const std::vector<trials::Outcome>& outcomes, const std::vector<std::string>& words) {
    for (const std::string& word : words) {
        INFO(word);
        CHECK(std::ranges::count_if(outcomes, [&](const trials::Outcome& outcome) {
                  return (outcome.spec + outcome.plans).find(word) != std::string::npos;
              }) >= 5);
    }
    const auto isWeak = [](const trials::Outcome& outcome) { return outcome.allZero || outcome.slack > 20; };
    CHECK(std::ranges::count_if(outcomes, isWeak) < std::ssize(outcomes) / 16);
}

} // namespace gpuconv::test
