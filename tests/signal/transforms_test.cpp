#include "support/fixtures.hpp"
#include "support/scene.hpp"
#include "support/test_device.hpp"
#include "support/wide.hpp"

#include <fmt/format.h>

#include <numbers>

namespace gpuconv::test {
namespace {

using namespace signal;

constexpr long double twoPi = 2 * std::numbers::pi_v<long double>;

void requireLines(Scene& scene, const Plan& plan, const Data& x, const std::function<Line(const Line&)>& map,
                  long double floor = 0.1) {
    const ExactArray expected = mapLines(x.exact, scene.axis, map);
    trials::require(plan.outputShape() == expected.shape, "another shape");
    scene.requireClose(valuesOf(scene.apply(plan, {x.column})), expected.values, floor);
}

/// The sum of the frequencies that both lengths have. A Nyquist bin of the input is half at each sign.
Line resampled(const Line& x, std::int64_t length, const std::vector<double>& window) {
    const std::int64_t n = std::ssize(x);
    const Line spectrum = fourierSum(x, n, n);
    Line bins(length);
    for (std::int64_t k = -std::min(n, length) / 2; k <= std::min(n, length) / 2; ++k) {
        const std::int64_t from = trials::modulo(k, n);
        const long double gain = (window.empty() ? 1 : window[from]) * (2 * std::abs(k) == n ? 0.5L : 1) / n;
        bins[trials::modulo(k, length)] += spectrum[from] * gain;
    }
    return fourierSum(bins, length, length, 1);
}

/// The sums of x[n] (first step^k)^n. Such high powers need more digits than a long double may have.
Line zSum(const Line& x, std::int64_t points, WideComplex first, WideComplex step) {
    Line sums(points);
    for (Exact& sum : sums) {
        WideComplex power = 1;
        for (const Exact& sample : x) {
            sum += sample * Exact(power.rounded());
            power = power * first;
        }
        first = first * step;
    }
    return sums;
}

WideComplex reciprocalOf(std::complex<double> z) {
    const Wide norm = Wide(z.real()) * z.real() + Wide(z.imag()) * z.imag();
    return {z.real() / norm, -z.imag() / norm};
}

} // namespace

TEST_CASE("The analytic signal has the positive frequencies twice, and no negative ones", "[transforms]") {
    checkScenes(60, [](Scene& scene) {
        const Type type = scene.type == Type::ComplexFloat32 ? Type::Int16 : trials::realTypeOf(scene.type);
        const Data x = scene.data(type, scene.shapeWith(scene.dice.between(1, 120)));
        const auto given =
            scene.dice.oneIn(3) ? std::optional<std::int64_t>(scene.dice.between(1, 120)) : std::nullopt;
        const std::int64_t n = given.value_or(x.exact.shape[scene.axis]);
        scene.say(fmt::format("length {}", n));
        const Plan plan =
            scene.tool(x.exact.shape, [&](const Device& device, const Shape& shape, Planning planning) {
                return hilbert(device, type, shape, {given, scene.axis, planning});
            });
        requireLines(scene, plan, x, [&](Line line) {
            line.resize(n);
            Line bins = fourierSum(line, n, n / 2 + 1);
            for (std::int64_t k = 0; k < std::ssize(bins); ++k) {
                bins[k] *= (k == 0 || 2 * k == n ? 1.0L : 2.0L) / n;
            }
            return fourierSum(bins, n, n, 1);
        });
    });
}

TEST_CASE("Resampling keeps the frequencies that both lengths have", "[transforms]") {
    checkScenes(150, [](Scene& scene) {
        trials::Dice& dice = scene.dice;
        const std::int64_t common = dice.between(1, 24);
        const bool isWhole = dice.oneIn(2);
        const std::int64_t n = isWhole ? common * dice.pick<int>({1, 1, 2, 3, 6}) : dice.between(1, 90);
        const std::int64_t length = isWhole ? common * dice.pick<int>({1, 1, 2, 4, 5}) : dice.between(1, 90);
        const Data x = scene.data(scene.type, scene.shapeWith(n));
        std::vector<double> window(dice.oneIn(4) ? n : 0);
        std::ranges::generate(window, [&] { return dice.uniform(); });
        scene.say(fmt::format("to {}, {} gains", length, window.size()));

        const auto make = [&](const Device& device, const Shape& shape, Planning planning) {
            return resample(device, scene.type, shape, length, {window, scene.axis, planning});
        };
        requireLines(scene, scene.tool(x.exact.shape, make, window.empty()), x, [&](const Line& line) {
            Line result = resampled(line, length, window);
            std::ranges::for_each(result,
                                  [&](Exact& value) { value.imag(scene.isComplex() ? value.imag() : 0); });
            return result;
        });
    });
}

TEST_CASE("The chirp-z transform is the z-transform along a spiral", "[transforms]") {
    checkScenes(80, [](Scene& scene) {
        trials::Dice& dice = scene.dice;
        const Data x = scene.data(scene.type, scene.shapeWith(dice.between(1, 70)));
        const std::int64_t points = dice.between(1, 70);
        const auto requireAlong = [&](const Scene::MakeTool& make, WideComplex first, WideComplex step) {
            const Plan plan = scene.tool(x.exact.shape, make);
            requireLines(
                scene, plan, x, [&](const Line& line) { return zSum(line, points, first, step); }, 1);
        };

        if (dice.oneIn(2)) {
            ZoomOptions options{points, 3, dice.oneIn(2) && points > 1, scene.axis};
            const double low = dice.uniform();
            const double high = dice.uniform();
            const auto zoom = [&](const Device& device, const Shape& shape, Planning planning) {
                options.planning = planning;
                return zoomFft(device, scene.type, shape, low, high, options);
            };
            requireAlong(zoom, wide::turned(Wide(low) / -3),
                         wide::turned(Wide::sum(low, -high) / 3 / (points - (options.endpoint ? 1 : 0))));
            return;
        }
        ChirpZOptions options{.points = points,
                              .start = std::polar(1 + dice.uniform() / 100, 3 * dice.uniform()),
                              .axis = scene.axis};
        if (!dice.oneIn(4)) {
            options.ratio = std::polar(1 + dice.uniform() * 1e-4, dice.uniform() / 4);
        }
        const auto spiral = [&](const Device& device, const Shape& shape, Planning planning) {
            options.planning = planning;
            return chirpZ(device, scene.type, shape, options);
        };
        requireAlong(spiral, reciprocalOf(options.start),
                     options.ratio ? WideComplex(options.ratio->real(), options.ratio->imag())
                                   : wide::turned(Wide(-1) / points));
    });
}

TEST_CASE("A long chirp-z transform is as accurate as a short one", "[transforms][defaults]") {
    constexpr std::int64_t n = 60001;
    constexpr std::int64_t delay = n - 2;
    std::vector<std::complex<double>> impulse(n);
    std::vector<std::complex<double>> bins(n);
    impulse[delay] = 1;
    chirpZ(testDevice(), Type::ComplexFloat64, {n}).apply(impulse, bins);

    long double squares = 0;
    for (std::int64_t k = 0; k < n; ++k) {
        const std::int64_t nearest = (k * delay + n / 2) % n - n / 2;
        squares += std::norm(Exact(bins[k]) - std::polar(1.0L, -twoPi * nearest / n));
    }
    CHECK(std::sqrt(squares / n) < trials::boundOf(Type::Float64));
}

TEST_CASE("Short transforms of signals take one launch", "[transforms][defaults]") {
    const Device& device = testDevice();
    for (const Plan& plan :
         {hilbert(device, Type::Float32, {3, 240}), resample(device, Type::Float32, {3, 120}, 240),
          zoomFft(device, Type::Float32, {3, 100}, 0.25, 0.5)}) {
        REQUIRE(plan.parts().size() == 1);
        CHECK(plan.parts().front().launches() == 1);
    }
}

TEST_CASE("Invalid transforms of signals are refused with their reason", "[transforms][defaults]") {
    const Device& device = testDevice();
    checkFails([&] { hilbert(device, Type::ComplexFloat32, {8}); }, invalid, "only a real one");
    checkFails([&] { hilbert(device, Type::Float32, {8}, {.length = 0}); }, invalid, "the length is 0");
    checkFails([&] { resample(device, Type::Float32, {8}, -1); }, invalid, "the new length is -1");
    checkFails([&] { resample(device, Type::Float32, {8}, 4, {.window = {1, 1}}); }, invalid, "2 gains");
    checkFails([&] { chirpZ(device, Type::Float32, {8}, {.ratio = 0}); }, invalid, "the ratio is 0");
    checkFails([&] { chirpZ(device, Type::Float32, {100}, {.ratio = 0.9}); }, invalid,
               "nearer to the unit circle");
    checkFails([&] { chirpZ(device, Type::Float32, {8}, {.points = std::int64_t{1} << 42}); },
               ErrorCode::LimitExceeded, "an output of 35184372088832");
    checkFails([&] { zoomFft(device, Type::Float32, {8}, 0, NAN); }, invalid, "must be finite");
}

} // namespace gpuconv::test
