#include "support/catch.hpp"
#include "support/check_trials.hpp"
#include "support/data.hpp"
#include "support/fftw.hpp"
#include "support/test_device.hpp"
#include "trials/fft_trial.hpp"

#include <gpuconv/gpuconv.hpp>

namespace gpuconv::test {
namespace {

using trials::FftTrial;
using Bins = std::vector<std::complex<float>>;

std::vector<trials::Outcome> checkFfts(const std::vector<FftTrial>& trials) {
    return checkOutcomes(
        trials.size(), [&](unsigned i) { return outcomeOf(trials[i], testDevice(), i, transformWithFftw); });
}

std::vector<FftTrial> randomFfts(unsigned seed, int count, const trials::Population& population) {
    std::vector<FftTrial> trials(count);
    for (int i = 0; i < count; ++i) {
        trials[i] = trials::randomFftTrial(seed * 100000 + i, population);
    }
    return trials;
}

std::span<const float> partsOf(const Bins& bins) {
    return {reinterpret_cast<const float*>(bins.data()), 2 * bins.size()};
}

} // namespace

TEST_CASE("Transforms of every length from 1 to 130 are right, in one launch", "[fft]") {
    std::vector<FftTrial> trials;
    for (std::int64_t n = 1; n <= 130; ++n) {
        for (const Type type : allTypes) {
            for (const bool inverse : {false, true}) {
                trials.push_back(
                    {.type = type, .samples = {3, n}, .inverse = inverse, .axes = {-1}, .mostLaunches = 1});
            }
        }
    }
    checkFfts(trials);
}

TEST_CASE("Long and prime transforms are right, and scaled once", "[fft]") {
    std::vector<FftTrial> trials;
    for (const std::int64_t n : {449, 1009, 2890, 2926, 3074, 3999, 4096, 4099, 4202, 4369, 7700, 12288,
                                 15400, 16384, 41472, 65537}) {
        for (const bool inverse : {false, true}) {
            const std::size_t turn = trials.size() / 2 + (inverse ? 1 : 0);
            trials.push_back({.type = allTypes[turn % 4],
                              .samples = {n},
                              .inverse = inverse,
                              .limits = turn % 3 == 0 ? "" : "shared=16384,threads=256",
                              .scale = inverse ? 5 : 0.37});
        }
    }
    checkFfts(trials);
}

TEST_CASE("Transforms are right in layouts that are easy to guess wrong", "[fft]") {
    std::vector<FftTrial> trials;
    for (const bool inverse : {false, true}) {
        for (const Type type : {Type::Float32, Type::ComplexFloat32}) {
            trials.push_back({type, {2, 1}, inverse});
            trials.push_back({type, {5, 1}, inverse});
            trials.push_back({type, {39, 39}, inverse});
            trials.push_back({type, {54, 256}, inverse});
            trials.push_back({.type = type, .samples = {5, 5, 5}, .inverse = inverse, .call = {.offset = 1}});
            trials.push_back({.type = type,
                              .samples = {1, 12, 1},
                              .inverse = inverse,
                              .axes = {1},
                              .inputStrides = {0, 1, 0},
                              .outputStrides = {0, 1, 0}});
            trials.push_back({.type = type,
                              .samples = {7, 60},
                              .inverse = inverse,
                              .axes = {1},
                              .inputStrides = {1, 7},
                              .outputStrides = {1, 7}});
        }
        trials.push_back({.type = Type::Float32, .samples = {2, 16384}, .inverse = inverse, .axes = {1}});
    }
    checkFfts(trials);
}

TEST_CASE("Small random transforms are right under tiny limits", "[fft]") {
    const std::vector<FftTrial> trials = randomFfts(1, 1500, {.mostElements = 150});
    const std::vector<trials::Outcome> outcomes = checkFfts(trials);
    if (outcomes.size() == trials.size()) {
        checkCoverage(outcomes,
                      {"launches: 2", "launches: 3", "transformLength", "inPlace", "planarInput",
                       "planarOutput", "onLoad(", "onSpectrum(", "oldOutput()", "input()", "items"});
    }
}

TEST_CASE("Larger random transforms are right", "[fft]") {
    checkFfts(randomFfts(2, 80, {.mostElements = 5000}));
    checkFfts(randomFfts(3, 20, {.mostElements = 20000, .mostAxes = 3, .lowersLimits = false}));
}

TEST_CASE("One item of a batch of transforms never affects another", "[fft]") {
    const std::int64_t n = GENERATE(16, 15, 37);
    const Fft forward(testDevice(), FftSpec(Type::Float32, {2, n}).axes({1}));
    std::vector<float> samples = randomFloats(2 * n, 1);
    Bins alone(2 * (n / 2 + 1));
    forward.apply(samples, alone);

    for (const float spoiler : {NAN, 1e30F}) {
        std::fill_n(samples.begin(), n, spoiler);
        Bins beside(alone.size());
        forward.apply(samples, beside);
        CHECK(std::equal(alone.begin() + n / 2 + 1, alone.end(), beside.begin() + n / 2 + 1));
    }
}

TEST_CASE("A real inverse drops an imaginary DC bin", "[fft]") {
    Bins bins(10);
    bins[0] = {0, 1};
    std::vector<float> samples(16, NAN);
    Fft(testDevice(), FftSpec(Type::Float32, {2, 8}).axes({1}).inverse()).apply(bins, samples);
    CHECK(samples == std::vector<float>(16, 0));
}

TEST_CASE("The DC bin of 2048 int16 ones is 2048", "[fft]") {
    Bins bins(1025);
    Fft(testDevice(), FftSpec(Type::Int16, {2048})).apply(std::vector<std::int16_t>(2048, 1), bins);
    Bins expected(1025);
    expected[0] = 2048;
    CHECK(bins[0] == expected[0]);
    CHECK(relativeDistance(partsOf(bins), partsOf(expected)) < 1e-6);
}

TEST_CASE("A complex 25^3 round trip stays within the bound", "[fft]") {
    const std::vector<float> parts = randomFloats(2 * 25 * 25 * 25, 1);
    Buffer data(testDevice(), ConstView(parts).as(Type::ComplexFloat32));
    const auto spec = FftSpec(Type::ComplexFloat32, {25, 25, 25}).inPlace();
    Fft(testDevice(), spec).apply(data, data);
    Fft(testDevice(), FftSpec(spec).inverse()).apply(data, data);
    CHECK(relativeDistance(partsOf(data.read<std::complex<float>>()), parts) < 1e-6);
}

TEST_CASE("A real 32^3 round trip along the last axis repeats bit for bit", "[fft]") {
    const auto spec = FftSpec(Type::Float32, {32, 32, 32}).axes({-1});
    const Fft forward(testDevice(), spec);
    const Fft inverse(testDevice(), FftSpec(spec).inverse());
    const std::vector<float> samples = randomFloats(32 * 32 * 32, 1);
    Buffer bins(testDevice(), Type::ComplexFloat32, 32 * 32 * 17);
    const auto roundTrip = [&] {
        std::vector<float> back(samples.size());
        forward.apply(samples, bins);
        inverse.apply(bins, back);
        return back;
    };

    const std::vector<float> first = roundTrip();
    CHECK(relativeDistance(first, samples) < 1e-6);
    for (int run = 0; run < (testDevice().info().kind == DeviceKind::Gpu ? 200 : 5); ++run) {
        CHECK((roundTrip() == first));
    }
}

} // namespace gpuconv::test
