#include "support/fixtures.hpp"
#include "support/scene.hpp"
#include "support/test_device.hpp"

#include <fmt/ranges.h>

#include <numeric>

namespace gpuconv::test {
namespace {

ExactArray meansAlong(ExactArray array, const std::vector<int>& axes) {
    for (const int axis : axes) {
        array = mapLines(array, axis, [](const Line& x) {
            return Line(x.size(),
                        std::accumulate(x.begin(), x.end(), Exact()) / static_cast<long double>(x.size()));
        });
    }
    return array;
}

/// A plan that takes the mean out of its input equals one that is given the input without it.
void checkRandomMean(Scene& scene) {
    trials::Dice& dice = scene.dice;
    Shape shape(dice.between(1, 3));
    std::ranges::generate(shape, [&] { return dice.between(1, std::array{200, 24, 8}[shape.size() - 1]); });
    std::vector<int> axes(shape.size());
    std::iota(axes.begin(), axes.end(), 0);
    dice.shuffle(axes);
    axes.resize(dice.between(1, axes.size()));
    Shape taps(shape.size(), 1);
    std::ranges::for_each(axes, [&](int a) { taps[a] = dice.between(1, 9); });

    const int kind = dice.between(0, 3);
    const Mode mode = dice.pick<Mode>({Mode::Full, Mode::Same, Mode::Circular});
    const Boundary boundary = mode == Mode::Circular
                                  ? Boundary::Wrap
                                  : dice.pick<Boundary>({Boundary::Zero, Boundary::Zero, Boundary::Reflect});
    scene.say(fmt::format("kind {}, shape {}, axes {}, taps {}, mode {}", kind, shape, axes, taps,
                          static_cast<int>(mode)));

    Data kernel = scene.data(scene.type, taps);
    const auto run = [&](Column input, const Operation<Sample>& load) {
        const auto applied = [&](const auto& spec, const auto& plan) {
            Column output(spec.outputType(), trials::elementsOf(spec.outputShape()));
            plan.apply(input.view(), output.view());
            scene.say({plan.info()});
            return valuesOf(output);
        };
        if (kind < 2) {
            FftSpec spec = FftSpec(scene.type, shape).axes(axes).onLoad(load);
            kind == 0           ? void()
            : scene.isComplex() ? void(spec.inverse().scale(1))
                                : void(spec.basis(Basis::Cosine2));
            return applied(spec, Fft(scene.device, spec));
        }
        const auto spec =
            ConvolutionSpec(scene.type, shape, taps).axes(axes).mode(mode).boundary(boundary).onLoad(load);
        return applied(spec, Convolution(scene.device, spec).setKernel(kernel.column.view()));
    };

    const Data x = scene.data(scene.type, shape);
    const ExactArray means = meansAlong(x.exact, axes);
    Column shifted = x.column;
    for (std::int64_t i = 0; i < shifted.size(); ++i) {
        shifted.set(i, x.exact.values[i] - 3.0L * means.values[i]);
    }
    scene.requireClose(run(x.column, [](const Sample& s) { return s.value() - 3 * s.mean(s.value()); }),
                       run(shifted, [](const Sample&) {}), 0.3);
}

/// Sums along batch axes are kept in registers, a run at a time.
void checkRandomBatchSum(Scene& scene) {
    trials::Dice& dice = scene.dice;
    const Shape shape{dice.between(1, 30), dice.between(1, 20), dice.between(1, 20)};
    const int axis = dice.between(0, 2);
    const bool isFilter = dice.oneIn(2);
    const bool inSpectrum = dice.oneIn(2);
    Shape stage = shape;
    stage[axis] = !scene.isComplex() && (inSpectrum || !isFilter) ? shape[axis] / 2 + 1 : shape[axis];
    Shape kept = stage;
    std::ranges::for_each(kept, [&](std::int64_t& extent) { extent = dice.oneIn(3) ? extent : 1; });
    scene.say(fmt::format("shape {}, axis {}, totals {}, filter {}, in spectrum {}", shape, axis, kept,
                          isFilter, inSpectrum));

    const Type complex = trials::complexTypeOf(scene.type);
    const auto add = [&](const Sample& s) {
        s.write(Array("terms", complex, stage), s.value());
        s.sum(Array("totals", complex, kept), s.value());
    };
    Data x = scene.data(scene.type, shape);
    Column terms(complex, trials::elementsOf(stage));
    Column totals(complex, trials::elementsOf(kept));
    const auto run = [&]<class Plan>(auto spec, std::type_identity<Plan>) {
        spec.axes({axis}).discardOutput();
        const Plan plan(scene.device,
                        inSpectrum ? spec.onSpectrum(Operation<Sample>(add)) : spec.onStore(add));
        scene.say({plan.info()});
        plan.apply({x.column.view()}, {},
                   ApplyOptions().array("terms", terms.view()).array("totals", totals.view()));
    };
    isFilter ? run(ConvolutionSpec(scene.type, shape).mode(Mode::Circular).onSpectrum([](const Bin& b) {
        return 2 * b.value();
    }),
                   std::type_identity<Convolution>())
             : run(FftSpec(scene.type, shape), std::type_identity<Fft>());

    ExactArray expected(kept);
    ExactArray all(stage);
    all.values = valuesOf(terms);
    trials::forEachIndex(stage, [&](const trials::Index& index) {
        expected[{index[0] % kept[0], index[1] % kept[1], index[2] % kept[2]}] += all[index];
    });
    scene.requireClose(valuesOf(totals), expected.values,
                       std::sqrt(all.meanSquare() * terms.size() / totals.size()));
}

} // namespace

TEST_CASE("The load may use the mean of its transform's samples", "[gathering]") {
    checkScenes(150, checkRandomMean);
}

TEST_CASE("Sums along batch axes are those of their terms", "[gathering]") {
    checkScenes(100, checkRandomBatchSum);
}

TEST_CASE("Gathers give zero and scatters do nothing outside an array, or beyond its view",
          "[gathering][known]") {
    const Array from = Array("from", Type::Int8, {2, 100}).openEnded();
    const Array to = Array("to", Type::Float32, {100}).openEnded();
    const auto spec = FftSpec(Type::Float32, {6, 1})
                          .axes({1})
                          .generateInput()
                          .onLoad([&](const Sample& s) {
                              return s.gather(from, {0, s.index(0) - s.count("shift", 5)}, s.index(0) != 2);
                          })
                          .onStore([&](const Sample& s) {
                              s.scatter(to, {5 - s.index(0)}, real(s.value()), s.index(0) != 4);
                          })
                          .discardOutput();
    const Fft plan(testDevice(), spec);
    std::vector<float> results(6, 9);
    const std::vector<std::int8_t> values{1, 2, 3, 4};
    ApplyOptions call = ApplyOptions().array("from", values).array("to", View(results).subview(0, 5));
    plan.apply({}, std::vector<View>(), call.parameter("shift", 1));
    CHECK(results == std::vector<float>{0, 9, 3, 0, 1, 9});
    checkFails([&] { plan.apply({}, std::vector<View>(), call.parameter("shift", 6)); }, invalid,
               "it must be from 0 to 5");
}

TEST_CASE("Misused gathers, scatters and means are refused with their reason", "[gathering][defaults]") {
    const Array array("a", Type::Float32, {4});
    const FftSpec plain(Type::Float32, {4});
    const auto refused = [](const FftSpec& spec, const std::string& words) {
        checkFails([&] { spec.outputShape(); }, invalid, words);
    };
    refused(FftSpec(plain).onLoad([&](const Sample& s) { return s.gather(array, {0, 0}); }),
            "a place in it is 1 integers");
    refused(FftSpec(plain).onLoad([&](const Sample& s) { return s.gather(array, {0.5}); }), "integers");
    refused(FftSpec(plain).onLoad([&](const Sample& s) { s.scatter(array, {0}, 1); }),
            "cannot be written here");
    refused(FftSpec(plain).onLoad([&](const Sample& s) { return s.read(Array(array).openEnded()); }),
            "open-ended");
    refused(FftSpec(plain).onStore([](const Sample& s) { return s.mean(s.value()); }), "only for onLoad");
    refused(FftSpec(plain).generateInput(), "needs onLoad");
}

} // namespace gpuconv::test
