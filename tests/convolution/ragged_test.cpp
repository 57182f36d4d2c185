#include "support/any_schedule.hpp"
#include "support/catch.hpp"
#include "support/check_trials.hpp"
#include "support/data.hpp"
#include "support/direct.hpp"
#include "support/refusals.hpp"
#include "trials/dice.hpp"
#include "trials/random_trial.hpp"

#include <gpuconv/gpuconv.hpp>

#include <numeric>

namespace gpuconv::test {

namespace {

std::vector<std::int64_t> offsetsOf(const std::vector<std::int64_t>& lengths) {
    std::vector<std::int64_t> offsets(lengths.size() + 1);
    std::partial_sum(lengths.begin(), lengths.end(), offsets.begin() + 1);
    return offsets;
}

/// Convolves a random ragged batch of items with a few channels each, and takes the adjoint too.
trials::Outcome raggedOutcome(unsigned seed) {
    trials::Dice dice(seed);
    const Mode mode = dice.pick<Mode>({Mode::Full, Mode::Same, Mode::Valid, Mode::Causal});
    const Boundary boundary = mode == Mode::Valid ? Boundary::Zero : dice.pick(trials::allBoundaries);
    const std::vector<float> taps = randomFloats(dice.between(2, 20), seed);
    const std::int64_t least = mode == Mode::Valid ? std::ssize(taps) : 1;
    const std::int64_t longest = least + dice.between(1, 300);
    const std::int64_t channels = dice.between(1, 3);
    std::vector<std::int64_t> lengths(dice.between(1, 9));
    std::ranges::generate(
        lengths, [&] { return dice.between(least, dice.oneIn(2) ? longest : std::min(least + 9, longest)); });
    const std::vector<std::int64_t> offsets = offsetsOf(lengths);

    const std::vector<float> x = randomFloats(offsets.back() * channels, seed + 1);
    std::vector<float> expected;
    for (std::size_t item = 0; item < lengths.size(); ++item) {
        for (std::int64_t channel = 0; channel < channels; ++channel) {
            append(expected, directSum(std::span(x).subspan(
                                           offsets[item] * channels + channel * lengths[item], lengths[item]),
                                       taps, mode, boundary));
        }
    }

    const std::string limits = trials::randomLimits(dice, {});
    const Device limited = testDevice().withLimits(limits);
    const Device device = dice.oneIn(2) ? withAnySchedule(limited) : limited;
    const Shape shape{std::ssize(lengths) + dice.between(0, 3), channels, longest};
    Convolution plan(device, floats(shape, {std::ssize(taps)})
                                 .mode(mode)
                                 .boundary(boundary)
                                 .method(dice.pick(trials::allMethods))
                                 .ragged(2));
    const ApplyOptions call = ApplyOptions().offsets(Offsets(device, offsets));
    std::vector<float> y(expected.size());
    plan.setKernel(taps).apply(x, y, call);

    // An adjoint is what moves to the other side of a dot product.
    const std::vector<float> g = randomFloats(y.size(), seed + 2);
    std::vector<float> back(x.size());
    plan.adjoint().apply(g, back, call);
    const auto dot = [](const std::vector<float>& a, const std::vector<float>& b) {
        return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
    };
    const bool isRight =
        relativeDistance(y, expected) < 1e-5 &&
        std::abs(dot(back, x) - dot(g, expected)) < 1e-5 * std::sqrt(dot(g, g) * dot(y, y)) &&
        plan.outputShape(call) == Shape{channels, std::ssize(y) / channels};
    return {.fault = isRight ? std::nullopt
                             : std::optional("it differs from the direct sum\n" + plan.info().describe()),
            .spec = fmt::format("seed {}, limits '{}'", seed, limits),
            .plans = plan.info().describe()};
}

} // namespace

TEST_CASE("Random ragged batches are right, and so are their adjoints", "[ragged]") {
    constexpr std::size_t count = 250;
    const auto outcomes = checkOutcomes(count, raggedOutcome);
    if (outcomes.size() == count) {
        checkCoverage(outcomes, {"segments", "direct", "launches: 3"});
    }
}

TEST_CASE("A ragged batch takes one launch, and a NaN stays in its item", "[ragged]") {
    // As a rectangle, this batch would take the interpreter days.
    std::vector<std::int64_t> lengths(40, 7);
    lengths[3] = 20000;
    const std::vector<std::int64_t> offsets = offsetsOf(lengths);
    const std::vector<float> taps = randomFloats(33, 1);
    std::vector<float> x = randomFloats(offsets.back(), 2);
    x[offsets[5]] = NAN;

    Convolution plan(testDevice(), floats({1000, 1 << 20}, {33}).mode(Mode::Same).ragged(1));
    CHECK(plan.info().launches() == 1);
    std::vector<float> y(x.size());
    plan.setKernel(taps).apply(x, y, ApplyOptions().offsets(Offsets(testDevice(), offsets)));
    for (std::size_t item = 0; item < lengths.size(); ++item) {
        const auto of = [&](const std::vector<float>& all) {
            return std::span(all).subspan(offsets[item], lengths[item]);
        };
        CHECK((item == 5 ? std::isnan(of(y)[0])
                         : relativeDistance(of(y), directSum(of(x), taps, Mode::Same)) < 3e-6));
    }
}

TEST_CASE("Operations and reductions see each ragged item alone", "[ragged]") {
    const std::vector<std::int64_t> lengths{5, 1, 90, 34};
    const std::vector<std::int64_t> offsets = offsetsOf(lengths);
    const std::vector<float> taps = randomFloats(4, 3);
    const std::vector<float> x = randomFloats(offsets.back(), 4);
    const std::vector<float> gate = randomFloats(x.size() + 3 * lengths.size(), 5);
    Convolution plan(testDevice(), floats({6, 100}, {4})
                                       .ragged(1)
                                       .onLoad([](const Sample& s) { return s.value() + s.mean(s.value()); })
                                       .onStore([](const Sample& s) {
                                           const Expr y =
                                               s.value() * s.read(Array("gate", Type::Float32, {6, 103})) +
                                               s.size(1) - s.index(0);
                                           s.sum(Array("sums", Type::Float32, {6, 1}), y);
                                           s.sum(Array("total", Type::Float32, {1}), y);
                                           return y;
                                       }));
    std::vector<float> expected;
    std::vector<float> expectedSums;
    for (std::size_t item = 0; item < lengths.size(); ++item) {
        std::vector<float> own(x.begin() + offsets[item], x.begin() + offsets[item + 1]);
        const float mean = std::reduce(own.begin(), own.end()) / static_cast<float>(own.size());
        std::ranges::for_each(own, [&](float& value) { value += mean; });
        expectedSums.push_back(0);
        for (const float value : directSum(own, taps, Mode::Full)) {
            expected.push_back(value * gate[expected.size()] + static_cast<float>(own.size() + 3) -
                               static_cast<float>(item));
            expectedSums.back() += expected.back();
        }
    }

    std::vector<float> y(expected.size());
    std::vector<float> sums(lengths.size());
    std::vector<float> total(1);
    plan.setKernel(taps).apply(x, y,
                               ApplyOptions()
                                   .offsets(Offsets(testDevice(), offsets))
                                   .array("gate", gate)
                                   .array("sums", sums)
                                   .array("total", total));
    CHECK(relativeDistance(y, expected) < 1e-6);
    CHECK(relativeDistance(sums, expectedSums) < 2e-6);
    CHECK(total[0] == Approx(std::reduce(expectedSums.begin(), expectedSums.end())));
}

TEST_CASE("Ragged items are transformed at one length", "[ragged]") {
    const std::vector<float> x = randomFloats(30, 6);
    std::vector<float> expected = directSpectrum(std::span(x).first(9), 32, 17);
    append(expected, directSpectrum(std::span(x).last(21), 32, 17));
    std::vector<float> bins(expected.size());
    Fft(testDevice(), FftSpec(Type::Float32, {5, 30}).axes({1}).transformLength(1, 32).ragged(1))
        .apply(x, View(bins).as(Type::ComplexFloat32),
               ApplyOptions().offsets(Offsets(testDevice(), {0, 9, 30})));
    CHECK(relativeDistance(bins, expected) < 1e-6);
}

TEST_CASE("Bad offsets are refused before any launch", "[ragged]") {
    const auto refuses = [](const std::vector<std::int64_t>& offsets, const std::string& words) {
        checkFails([&] { const Offsets table(testDevice(), offsets); }, invalid, words);
    };
    refuses({}, "there are none");
    refuses({1, 2}, "the first is 1");
    refuses({0, 5, 3}, "offset 1 is 5 and the next is 3");
    refuses({0, 5, 5}, "must ascend");

    Convolution plan(testDevice(), floats({2, 10}, {3}).mode(Mode::Valid).ragged(1));
    plan.setKernel(randomFloats(3, 7));
    const std::vector<float> x = randomFloats(40, 8);
    std::vector<float> y(40, 7);
    const auto check = [&](const std::vector<std::int64_t>& offsets, const std::string& words) {
        checkFails([&] { plan.apply(x, y, ApplyOptions().offsets(Offsets(testDevice(), offsets))); }, invalid,
                   words);
    };
    check({0, 11}, "longest item's length along axis 1 is 11");
    check({0, 2, 8}, "shortest item's length along axis 1 is 2");
    check({0, 4, 8, 12}, "3 items; this plan takes at most 2");
    checkFails([&] { plan.apply(x, y); }, invalid, "must give its offsets");
    plan.apply(x, y, ApplyOptions().offsets(Offsets(testDevice(), {0})));
    CHECK(y == std::vector<float>(40, 7));

    checkRefused(floats({2, 10}, {3}).ragged(0), "must be a later one");
    checkRefused(floats({2, 10}, {2, 3}).ragged(1), "axis 0 must be a batch axis");
    checkRefused(floats({2, 10}, {3}).inputStrides({20, 1}).ragged(1), "takes no strides");
    checkRefused(floats({2, 10}, {3}).ragged(1).onStore([](const Sample& s) {
        s.sum(Array("columns", Type::Float32, {12}), s.value());
    }),
                 "keeps the ragged axis");
}

} // namespace gpuconv::test
