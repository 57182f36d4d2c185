#include "support/catch.hpp"
#include "support/check_trials.hpp"
#include "support/fftw.hpp"
#include "support/test_device.hpp"
#include "trials/operation_trial.hpp"

namespace gpuconv::test {
namespace {

std::vector<trials::Outcome> checkOperations(unsigned seed, std::size_t count,
                                             const trials::Population& population) {
    return checkOutcomes(count, [&](unsigned i) {
        return trials::outcomeOfOperations(seed * 100000 + i, population, testDevice(), transformWithFftw);
    });
}

} // namespace

TEST_CASE("Random operations are right in small random specs under tiny limits, and add no launch",
          "[operations]") {
    constexpr std::size_t count = 1200;
    const std::vector<trials::Outcome> outcomes = checkOperations(1, count, {.mostElements = 150});
    if (outcomes.size() == count) {
        checkCoverage(
            outcomes,
            {"launches: 3",      "launches: 5", "channel(",         "vector{",       "input()",
             "oldOutput()",      "storeIf",     "onSpectrum(write", "onStore(write", "inputSpectrum()",
             "kernelSpectrum()", "isNyquist",   "sumSpectra",       "planarKernel",  "prepareInput",
             "inPlace",          "OverlapSave", "Direct",           "items",         "mean(",
             "for each slice"});
    }
}

TEST_CASE("Random operations are right in larger random specs", "[operations]") {
    checkOperations(2, 60, {.mostElements = 5000});
    checkOperations(3, 20, {.mostElements = 20000, .mostAxes = 3, .lowersLimits = false});
}

} // namespace gpuconv::test
