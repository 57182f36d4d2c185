#include "support/any_schedule.hpp"
#include "support/catch.hpp"
#include "support/check_trials.hpp"
#include "support/fftw.hpp"
#include "support/test_device.hpp"
#include "trials/fft_trial.hpp"
#include "trials/operation_trial.hpp"
#include "trials/variable_trial.hpp"

namespace gpuconv::test {

using trials::Way;

TEST_CASE("Random specs with variable axes are right", "[lengths]") {
    constexpr std::size_t count = 700;
    const auto outcomes = checkOutcomes(count, [](unsigned i) {
        return outcomeOf(trials::randomVariableTrial(i, {.mostElements = 150}), testDevice(), i,
                         transformWithFftw);
    });
    if (outcomes.size() == count) {
        checkCoverage(outcomes,
                      {"Reflect",    "Mirror",       "Nearest",     "Wrap",        "Constant",
                       "Valid",      "window",       "adjoint",     "inPlace",     "matrix",
                       "sumSpectra", "inputStrides", "planar",      "separate",    "segments",
                       "Direct",     "pieces:",      "on the host", "launches: 3", "for each slice"});
    }
}

TEST_CASE("Variable axes are right with any schedule", "[lengths]") {
    constexpr std::size_t count = 200;
    const auto outcomes = checkOutcomes(count, [](unsigned i) {
        return outcomeOf(trials::randomVariableTrial(1000 + i, {.mostElements = 400, .mostAxes = 3}),
                         withAnySchedule(testDevice()), i, transformWithFftw);
    });
    if (outcomes.size() == count && canRelay(testDevice())) {
        checkCoverage(outcomes, {"of 3 passes, over"});
    }
}

TEST_CASE("Random specs are right in one call", "[lengths]") {
    checkOutcomes(400, [](unsigned i) {
        const trials::Population population{.mostElements = i % 4 == 0 ? 3000 : 400,
                                            .mostAxes = i % 4 == 0 ? 2 : 4};
        return outcomeOf(trials::randomOneCallTrial(i, population), testDevice(), i, transformWithFftw);
    });
}

TEST_CASE("Random transforms are right in one call", "[lengths]") {
    checkOutcomes(300, [](unsigned i) {
        trials::FftTrial trial = trials::randomFftTrial(800000 + i, {.mostElements = 1500, .mostAxes = 3});
        trial.way = Way::OneCall;
        trial.planarInput = trial.planarOutput = false;
        trial.call.items.reset();
        return outcomeOf(trial, testDevice(), i, transformWithFftw);
    });
}

TEST_CASE("Random operations and transforms are right in pieces", "[lengths]") {
    constexpr std::size_t count = 500;
    const auto outcomes = checkOutcomes(count, [](unsigned i) {
        if (i % 3 != 0) {
            return trials::outcomeOfOperations(900000 + i, {.mostElements = 200}, testDevice(),
                                               transformWithFftw, Way::InPieces);
        }
        trials::FftTrial trial = trials::randomFftTrial(900000 + i, {.mostElements = 400});
        trial.way = Way::InPieces;
        trial.call.onHost = true;
        return outcomeOf(trial, testDevice(), i, transformWithFftw);
    });
    if (outcomes.size() == count) {
        std::vector<trials::Outcome> cut;
        std::ranges::copy_if(outcomes, std::back_inserter(cut), [](const trials::Outcome& outcome) {
            return outcome.plans.starts_with("pieces:");
        });
        checkCoverage(cut, {"FftSpec", "onLoad", "onSpectrum", "input()", "oldOutput()", "storeIf", "write(",
                            "inPlace", "mean("});
    }
}

} // namespace gpuconv::test
