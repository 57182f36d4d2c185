#include "support/fixtures.hpp"
#include "support/scene.hpp"
#include "support/test_device.hpp"

#include <fmt/ranges.h>

#include <numeric>

namespace gpuconv::test {
namespace {

using namespace signal;
using trials::require;

/// Random options with nothing left to a default, and the spectra of the frames by their definition.
struct Framing {
    Framing(Scene& scene, bool hasEnds) {
        trials::Dice& dice = scene.dice;
        segment = dice.oneIn(3) ? 1 << dice.between(2, 6) : dice.between(1, 50);
        hop = dice.between((segment + 4) / 5, segment);
        length = segment + (dice.oneIn(3) ? dice.between(1, 20) : 0);
        options = {.overlap = segment - hop,
                   .transformLength = length,
                   .window = std::vector<double>(segment),
                   .detrend = static_cast<Detrend>(dice.between(0, 2)),
                   .scaling = static_cast<Scaling>(dice.between(0, 1)),
                   .sampleRate = 2 + dice.uniform(),
                   .oneSided = !dice.oneIn(4)};
        std::ranges::generate(options.window, [&] { return 1 + dice.uniform() / 2; });
        ends = {hasEnds ? static_cast<Extension>(dice.between(0, 4)) : Extension::None,
                hasEnds && dice.oneIn(2), static_cast<FrameAxis>(dice.between(0, 1))};
        shape = scene.shapeWith(segment + dice.between(0, (dice.oneIn(4) ? 30 : 6) * hop));
        options.axis = scene.axis - (dice.oneIn(2) ? static_cast<int>(shape.size()) : 0);
        isOneSided = options.oneSided && !scene.isComplex();
        bins = isOneSided ? length / 2 + 1 : length;
        scene.say(fmt::format("segment {}, hop {}, length {}, detrend {}, {} bins, extension {}, padded {}",
                              segment, hop, length, static_cast<int>(options.detrend.value_or(Detrend::None)),
                              bins, static_cast<int>(ends.extension), ends.padded));
    }

    Line extended(Line x) const {
        const Line given = x;
        const std::int64_t last = std::ssize(x) - 1;
        const auto beyond = [&](Exact end, Exact mirrored) {
            return std::array{Exact(), Exact(), mirrored, 2.0L * end - mirrored,
                              end}[static_cast<int>(ends.extension)];
        };
        for (std::int64_t i = 1; i <= segment / 2 && ends.extension != Extension::None; ++i) {
            x.insert(x.begin(), beyond(given[0], given[i]));
            x.push_back(beyond(given[last], given[last - i]));
        }
        while (ends.padded && (std::ssize(x) - segment) % hop != 0) {
            x.emplace_back();
        }
        return x;
    }

    Line tapered(Line frame) const {
        const Exact mean =
            std::accumulate(frame.begin(), frame.end(), Exact()) / static_cast<long double>(segment);
        const auto centred = [&](std::int64_t j) { return j - (segment - 1) / 2.0L; };
        Exact moment = 0;
        long double squares = 0;
        for (std::int64_t j = 0; j < segment; ++j) {
            moment += centred(j) * frame[j];
            squares += centred(j) * centred(j);
        }
        const Exact slope = options.detrend == Detrend::Linear && segment > 1 ? moment / squares : 0;
        for (std::int64_t j = 0; j < segment; ++j) {
            frame[j] -= (options.detrend == Detrend::None ? 0 : mean) + slope * centred(j);
            frame[j] *= options.window[j] * scale();
        }
        return frame;
    }

    long double scale() const {
        const std::vector<double>& w = options.window;
        return 1 / (options.scaling == Scaling::Spectrum
                        ? std::accumulate(w.begin(), w.end(), 0.0L)
                        : std::sqrt(options.sampleRate *
                                    std::inner_product(w.begin(), w.end(), w.begin(), 0.0L)));
    }

    /// The size of a bin of noise, for the errors of results that detrending makes small.
    long double typical() const { return scale() * std::sqrt(static_cast<long double>(segment)); }

    long double multiplicity(std::int64_t k) const { return isOneSided && k > 0 && 2 * k != length ? 2 : 1; }

    /// Each line becomes frames by bins.
    ExactArray spectra(const ExactArray& signals, int axis) const {
        return mapLines(signals, axis, [&](const Line& line) {
            const Line x = extended(line);
            Line all;
            for (auto start = x.begin(); x.end() - start >= segment; start += hop) {
                std::ranges::copy(fourierSum(tapered({start, start + segment}), length, bins),
                                  std::back_inserter(all));
            }
            return all;
        });
    }

    /// Those spectra, with the frames where the options put them.
    ExactArray arranged(const ExactArray& all, int axis) const {
        Shape result = all.shape;
        result[axis] = bins;
        const std::int64_t place = ends.frameAxis == FrameAxis::Last ? std::ssize(result) : axis;
        result.insert(result.begin() + place, all.shape[axis] / bins);
        ExactArray array(result);
        trials::forEachIndex(result, [&](const trials::Index& index) {
            trials::Index from = index;
            from.erase(from.begin() + place);
            from[axis] += index[place] * bins;
            array[index] = all[from];
        });
        return array;
    }

    /// conj(X) Y, with the negative frequencies.
    ExactArray products(ExactArray x, const ExactArray& y, int axis) const {
        trials::forEachIndex(x.shape, [&](const trials::Index& i) {
            x[i] = std::conj(x[i]) * y[i] * multiplicity(i[axis] % bins);
        });
        return x;
    }

    ExactArray means(const ExactArray& all, int axis) const {
        return mapLines(all, axis, [&](const Line& line) {
            Line mean(bins);
            for (std::size_t i = 0; i < line.size(); ++i) {
                mean[i % bins] +=
                    line[i] * static_cast<long double>(bins) / static_cast<long double>(line.size());
            }
            return mean;
        });
    }

    /// The plan of `tool`, which takes `more` after the options.
    template <class Tool, class... More>
    Plan plan(Scene& scene, const Tool& tool, const More&... more) const {
        return scene.tool(shape, [&](const Device& device, const Shape& planned, Planning planning) {
            SpectralOptions own = options;
            own.planning = planning;
            return tool(device, scene.type, planned, own, more...);
        });
    }

    std::int64_t segment;
    std::int64_t hop;
    std::int64_t length;
    std::int64_t bins;
    bool isOneSided;
    SpectralOptions options;
    StftOptions ends;
    Shape shape;
};

void requireResult(Scene& scene, const Plan& plan, const std::vector<Column>& inputs,
                   const ExactArray& expected, long double floor) {
    require(plan.outputShape() == expected.shape,
            fmt::format("shape {}, not {}", plan.outputShape(), expected.shape));
    scene.requireClose(valuesOf(scene.apply(plan, inputs)), expected.values, floor);
}

} // namespace

TEST_CASE("Short-time transforms are those of the extended, detrended and windowed frames", "[spectral]") {
    checkScenes(150, [](Scene& scene) {
        const Framing f(scene, true);
        const Data x = scene.data(scene.type, f.shape);
        requireResult(scene, f.plan(scene, stft, f.ends), {x.column},
                      f.arranged(f.spectra(x.exact, scene.axis), scene.axis), f.typical());
    });
}

TEST_CASE("The inverse short-time transform is the least-squares fit, to any spectra", "[spectral]") {
    checkScenes(100, [](Scene& scene) {
        Framing f(scene, true);
        f.options.detrend = Detrend::None;
        const Type complex = trials::complexTypeOf(scene.type);
        const Data spectra = scene.data(complex, f.spectra(ExactArray(f.shape), scene.axis).shape);
        const ExactArray expected = mapLines(spectra.exact, scene.axis, [&](const Line& line) {
            const std::int64_t frames = std::ssize(line) / f.bins;
            Line sums((frames - 1) * f.hop + f.segment);
            std::vector<long double> weights(sums.size());
            for (std::int64_t frame = 0; frame < frames; ++frame) {
                Line bins(f.bins);
                for (std::int64_t k = 0; k < f.bins; ++k) {
                    bins[k] = line[frame * f.bins + k] * f.multiplicity(k) / (f.scale() * f.length);
                }
                const Line samples = fourierSum(bins, f.length, f.segment, 1);
                for (std::int64_t j = 0; j < f.segment; ++j) {
                    const long double w = f.options.window[j];
                    sums[frame * f.hop + j] += w * (f.isOneSided ? samples[j].real() : samples[j]);
                    weights[frame * f.hop + j] += w * w;
                }
            }
            std::ranges::transform(sums, weights, sums.begin(), std::divides());
            sums.erase(sums.begin(),
                       sums.begin() + (f.ends.extension == Extension::None ? 0 : f.segment / 2));
            sums.resize(std::min(std::ssize(sums), f.shape[scene.axis]));
            return sums;
        });

        Column input = spectra.column;
        const Line inOrder = f.arranged(spectra.exact, scene.axis).values;
        for (std::int64_t i = 0; i < input.size(); ++i) {
            input.set(i, inOrder[i]);
        }
        requireResult(scene, f.plan(scene, inverseStft, f.ends), {input}, expected, 0.1 / f.typical());
    });
}

TEST_CASE("Spectrograms hold the power, the magnitude or the angle of each bin", "[spectral]") {
    checkScenes(60, [](Scene& scene) {
        const Framing f(scene, false);
        const auto mode = static_cast<SpectrogramMode>(scene.dice.between(0, 3));
        const Data x = scene.data(scene.type, f.shape);
        const ExactArray spectra = f.spectra(x.exact, scene.axis);
        const Plan plan = f.plan(scene, spectrogram, SpectrogramOptions{mode, f.ends.frameAxis});
        if (mode == SpectrogramMode::Power) {
            requireResult(scene, plan, {x.column},
                          f.arranged(f.products(spectra, spectra, scene.axis), scene.axis),
                          f.typical() * f.typical());
            return;
        }

        // A magnitude or an angle is completed by the exact other.
        const Line expected = f.arranged(spectra, scene.axis).values;
        Line actual = valuesOf(scene.apply(plan, {x.column}));
        for (std::size_t i = 0; i < actual.size() && mode != SpectrogramMode::Complex; ++i) {
            actual[i] = mode == SpectrogramMode::Angle ? std::polar(std::abs(expected[i]), actual[i].real())
                                                       : actual[i] * std::polar(1.0L, std::arg(expected[i]));
        }
        scene.requireClose(actual, expected, f.typical());
    });
}

TEST_CASE("Welch's estimate and the cross spectrum are means over the frames", "[spectral]") {
    checkScenes(200, [](Scene& scene) {
        const Framing f(scene, false);
        const bool isCross = scene.dice.oneIn(2);
        scene.say(isCross ? "cross" : "welch");
        const Data x = scene.data(scene.type, f.shape);
        const Data y = isCross ? scene.data(scene.type, f.shape) : x;
        const ExactArray products =
            f.products(f.spectra(x.exact, scene.axis), f.spectra(y.exact, scene.axis), scene.axis);
        requireResult(scene, f.plan(scene, isCross ? crossSpectrum : welch),
                      isCross ? std::vector{x.column, y.column} : std::vector{x.column},
                      f.means(products, scene.axis), f.typical() * f.typical());
    });
}

TEST_CASE("A variable tool takes any shorter signal with no new plan", "[spectral][defaults]") {
    Scene scene(2);
    scene.device = testDevice();
    scene.type = Type::Float32;
    const Plan longest =
        stft(scene.device, scene.type, {2, 900}, {.segment = 32, .planning = Planning::Variable});
    for (const std::int64_t length : {900, 33, 501}) {
        const Data x = scene.data(scene.type, {2, length});
        const Plan exact = stft(scene.device, scene.type, {2, length}, {.segment = 32});
        const Line expected = valuesOf(scene.apply(exact, {x.column}));

        const Statistics before = statistics();
        const Plan plan = longest.forLength(length);
        CHECK_NOTHROW(scene.requireClose(valuesOf(scene.apply(plan, {x.column})), expected));
        CHECK(plan.times() == exact.times());
        CHECK(statistics().plans == before.plans);
        CHECK(statistics().kernels == before.kernels);
    }
    checkFails([&] { longest.forLength(901); }, invalid, "the length is 901; this plan takes at most 900");
    checkFails([&] { welch(scene.device, scene.type, {900}).forLength(800); }, ErrorCode::InvalidState,
               "Planning::Variable");
}

TEST_CASE("Frames that do not fit on the device at once are averaged in slices", "[spectral][slices]") {
    Scene scene(1);
    scene.type = Type::Float32;
    const Data x = scene.data(scene.type, {12000});
    const Planning planning = GENERATE(Planning::Exact, Planning::Variable);
    const SpectralOptions options{.segment = 128, .overlap = 96, .planning = planning};
    for (const bool isCross : {false, true}) {
        const auto plan = [&](const Device& device) {
            const bool isExact = planning == Planning::Exact;
            const Plan made =
                (isCross ? crossSpectrum : welch)(device, scene.type, {isExact ? 12000 : 14000}, options);
            return isExact ? made : made.forLength(12000);
        };
        const Plan sliced = plan(testDevice().withLimits("memory=163840,shared=256,threads=4,registers=32"));
        REQUIRE(sliced.parts().size() == 2);

        scene.device = testDevice();
        const std::vector inputs(isCross ? 2 : 1, x.column);
        CHECK_NOTHROW(scene.requireClose(valuesOf(scene.apply(sliced, inputs)),
                                         valuesOf(scene.apply(plan(testDevice()), inputs))));
    }
}

TEST_CASE("Welch's estimate of two impulses is the known one", "[spectral][known]") {
    std::vector<std::int16_t> x(16);
    x[0] = x[8] = 1;
    const Plan plan = welch(testDevice(), Type::Int16, {16}, {.segment = 8});
    std::vector<float> density(5);
    plan.apply(x, density);
    for (std::size_t k = 0; k < density.size(); ++k) {
        CHECK(std::abs(density[k] - std::array{6, 11, 16, 16, 8}[k] / 72.0) < 1e-7);
    }
    CHECK(plan.frequencies() == std::vector{0.0, 0.125, 0.25, 0.375, 0.5});
}

TEST_CASE("The defaults are those of SciPy, and each launch is fused", "[spectral][defaults]") {
    const Device& device = testDevice();
    const Plan transform = stft(device, Type::Float32, {2, 1000}, {.sampleRate = 4});
    CHECK(transform.outputShape() == Shape{2, 129, 9});
    CHECK(transform.times() == std::vector<double>{0, 32, 64, 96, 128, 160, 192, 224, 256});

    const Plan picture = spectrogram(device, Type::ComplexFloat32, {1000});
    CHECK(picture.outputShape() == Shape{256, 4});
    CHECK(picture.times() == std::vector<double>{128, 352, 576, 800});
    CHECK(picture.frequencies()[128] == -0.5);
    CHECK(picture.parts().front().launches() == 1);
    CHECK(picture.parts().front().workspaceBytes() == 0);

    CHECK(welch(device, Type::Float32, {100}).outputShape() == Shape{51});
    const std::vector<double> tukey = tukeyWindow(8, 0.5);
    const std::vector<double> hann = window(ops::Window::Hann, 5, ops::Sampling::Symmetric);
    for (std::size_t i = 0; i < tukey.size(); ++i) {
        CHECK(std::abs(tukey[i] - std::array{0.0, 0.5, 1.0, 1.0, 1.0, 1.0, 1.0, 0.5}[i]) < 1e-15);
        CHECK(std::abs(hann[i % 5] - std::array{0.0, 0.5, 1.0, 0.5, 0.0}[i % 5]) < 1e-15);
    }
}

TEST_CASE("Invalid framing is refused with its reason", "[spectral][defaults]") {
    const Device& device = testDevice();
    const auto refused = [&](const SpectralOptions& options, const std::string& words) {
        checkFails([&] { welch(device, Type::Float32, {64}, options); }, invalid, words);
    };
    refused({.segment = 8, .overlap = 8}, "below the segment of 8");
    refused({.overlap = -1}, "the overlap is -1");
    refused({.segment = 0}, "the segment is 0");
    refused({.segment = 8, .transformLength = 7}, "at least the segment");
    refused({.segment = 8, .window = {1, 2}}, "but the window 2");
    refused({.window = std::vector<double>(65, 1)}, "too long for a signal of 64");
    refused({.window = {0, 0}}, "squares add up to 0");
    refused({.window = {1, NAN}}, "nan");
    refused({.window = {1, -1}, .scaling = Scaling::Spectrum}, "values add up to 0");
    refused({.sampleRate = 0}, "sample rate");
    refused({.axis = 1}, "no axis 1");
    checkFails([&] { stft(device, Type::Float32, {3, 0}); }, invalid, "at least 1");
    checkFails([&] { stft(device, Type::Float32, {1 << 30, 1 << 30}); }, ErrorCode::LimitExceeded, "limit");
    checkFails([&] { inverseStft(device, Type::Float32, {64}, {.segment = 8, .overlap = 0}); }, invalid,
               "cannot be inverted at an overlap of 0");
    checkFails([&] { inverseStft(device, Type::Float32, {64}, {.detrend = Detrend::Constant}); }, invalid,
               "detrends");
    checkFails([] { tukeyWindow(8, 2); }, invalid, "alpha");

    const Plan plan = welch(device, Type::Float32, {8});
    std::vector<float> x(8);
    std::vector<float> power(5, 7);
    checkFails([&] { plan.apply(std::vector<float>(7), power); }, invalid,
               "the input has 7 float32 elements, but needs 8");
    checkFails([&] { plan.apply(std::vector<double>(8), power); }, invalid, "float64");
    checkFails([&] { plan.apply(x, x, power); }, invalid, "one signal");
    CHECK(power == std::vector<float>(5, 7));
}

} // namespace gpuconv::test
