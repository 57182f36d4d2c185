#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/direct.hpp"
#include "support/refusals.hpp"

#include <gpuconv/gpuconv.hpp>

#include <numeric>

namespace gpuconv::test {

TEST_CASE("One plan takes every length up to its bound, and compiles nothing more", "[variable]") {
    const auto [mode, boundary] =
        GENERATE(std::pair(Mode::Full, Boundary::Zero), std::pair(Mode::Same, Boundary::Mirror),
                 std::pair(Mode::Causal, Boundary::Wrap));
    const std::vector<float> taps = randomFloats(9, 1);
    Convolution plan(testDevice(), floats({2, 70}, {9}).mode(mode).boundary(boundary).variable(1));
    plan.setKernel(taps);

    const Statistics before = statistics();
    for (std::int64_t n = 1; n <= 70; ++n) {
        CAPTURE(n);
        const std::vector<float> x = randomFloats(2 * n, n);
        std::vector<float> expected = directSum(std::span(x).first(n), taps, mode, boundary);
        append(expected, directSum(std::span(x).last(n), taps, mode, boundary));

        const ApplyOptions call = ApplyOptions().length(-1, n);
        REQUIRE(plan.outputShape(call) == Shape{2, std::ssize(expected) / 2});
        std::vector<float> y(expected.size());
        plan.apply(x, y, call);
        CHECK(relativeDistance(y, expected) < 3e-6);
    }
    CHECK(statistics().plans == before.plans);
    CHECK(statistics().kernels == before.kernels);
}

TEST_CASE("A short call of a plan with a vast bound launches only what it needs", "[variable]") {
    // The interpreter would take hours over the planned work-groups.
    Convolution plan(
        testDevice(),
        floats({64, 1 << 12, 1 << 12}, {1, 3, 1}).mode(Mode::Same).variable(0).variable(1).variable(2));
    const std::vector<float> taps{0, 0, 2};
    const std::vector<float> x{1, 2, 3, 4, 5, 6};
    std::vector<float> y(6);
    plan.setKernel(taps).apply(x, y, ApplyOptions().length(0, 1).length(1, 3).length(2, 2));
    CHECK(relativeDistance(y, std::vector<float>{0, 0, 2, 4, 6, 8}) < 1e-6);
}

TEST_CASE("Operations, their arrays and reductions follow a call's lengths", "[variable]") {
    constexpr std::int64_t mostRows = 40;
    constexpr std::int64_t longest = 1100;
    const std::vector<float> taps = randomFloats(5, 2);
    Convolution plan(testDevice(), floats({mostRows, longest}, {5})
                                       .mode(Mode::Same)
                                       .variable(0)
                                       .variable(1)
                                       .onLoad([](const Sample& s) { return s.value() - s.mean(s.value()); })
                                       .onStore([](const Sample& s) {
                                           const Expr y = s.value() * s.read(Array("gate", Type::Float32,
                                                                                   {mostRows, longest})) +
                                                          s.input() + 1.0 * s.index(1) / s.size(1);
                                           s.sum(Array("columns", Type::Float32, {longest}), y);
                                           s.sum(Array("total", Type::Float32, {1}), y * y);
                                           s.argmax(Array("peaks", Type::Float32, {mostRows, 3}),
                                                    Array("places", Type::Int32, {mostRows, 3}), y,
                                                    ArgmaxOptions().window(1, 400));
                                           return y;
                                       }));
    plan.setKernel(taps);

    const auto [rows, n] =
        GENERATE(std::pair(1, 2), std::pair(3, 33), std::pair(35, 17), std::pair(2, 401), std::pair(2, 1100));
    const std::vector<float> x = randomFloats(std::size_t{1} * rows * n, 3);
    const std::vector<float> gate = randomFloats(x.size(), 4);
    const int windows = (n + 399) / 400;
    std::vector<float> expected;
    std::vector<float> expectedColumns(n);
    std::vector<std::int32_t> expectedPlaces;
    for (int row = 0; row < rows; ++row) {
        const std::span<const float> own = std::span(x).subspan(std::size_t{1} * row * n, n);
        std::vector<float> centred(own.begin(), own.end());
        const float mean = std::reduce(own.begin(), own.end()) / static_cast<float>(n);
        std::ranges::for_each(centred, [&](float& value) { value -= mean; });
        std::vector<float> y = directSum(centred, taps, Mode::Same);
        for (int i = 0; i < n; ++i) {
            y[i] = y[i] * gate[row * n + i] + own[i] + static_cast<float>(i) / static_cast<float>(n);
            expectedColumns[i] += y[i];
        }
        for (int first = 0; first < n; first += 400) {
            expectedPlaces.push_back(static_cast<std::int32_t>(
                std::max_element(y.begin() + first, y.begin() + std::min(first + 400, n)) - y.begin()));
        }
        append(expected, y);
    }

    std::vector<float> y(x.size());
    std::vector<float> columns(n);
    std::vector<float> total(1);
    std::vector<float> peaks(std::size_t{1} * rows * windows);
    std::vector<std::int32_t> places(peaks.size());
    plan.apply(x, y,
               ApplyOptions()
                   .length(0, rows)
                   .length(1, n)
                   .array("gate", gate)
                   .array("columns", columns)
                   .array("total", total)
                   .array("peaks", peaks)
                   .array("places", places));
    CHECK(relativeDistance(y, expected) < 3e-6);
    CHECK(relativeDistance(columns, expectedColumns) < 3e-6);
    CHECK(total[0] ==
          Approx(std::inner_product(expected.begin(), expected.end(), expected.begin(), 0.0)).epsilon(1e-5));
    CHECK(places == expectedPlaces);
}

TEST_CASE("A transform takes any number of samples, at a fixed length or at their own", "[variable]") {
    const bool isPadded = GENERATE(true, false);
    FftSpec spec =
        FftSpec(Type::Float32, {2, 100}).axes({1}).variable(1).onLoad(ops::window(1, ops::Window::Hann));
    const Fft forward(testDevice(), isPadded ? spec.transformLength(1, 128) : spec);
    const Fft inverse(testDevice(), FftSpec(Type::Float32, {2, 100}).axes({1}).inverse().variable(1));
    for (const std::int64_t n : {3, 4, 37, 64, 99, 100}) {
        CAPTURE(n);
        const std::int64_t length = isPadded ? 128 : n;
        const std::vector<float> x = randomFloats(2 * n, n);
        std::vector<float> windowed = x;
        for (std::int64_t i = 0; i < 2 * n; ++i) {
            windowed[i] *= static_cast<float>(std::pow(
                std::sin(std::numbers::pi * static_cast<double>(i % n) / static_cast<double>(n)), 2));
        }
        std::vector<float> expected = directSpectrum(std::span(windowed).first(n), length, length / 2 + 1);
        append(expected, directSpectrum(std::span(windowed).last(n), length, length / 2 + 1));

        std::vector<float> bins(expected.size());
        forward.apply(x, View(bins).as(Type::ComplexFloat32), ApplyOptions().length(1, n));
        CHECK(relativeDistance(bins, expected) < 1e-6);
        if (!isPadded) {
            std::vector<float> back(x.size());
            inverse.apply(View(expected).as(Type::ComplexFloat32), back, ApplyOptions().length(1, n));
            CHECK(relativeDistance(back, windowed) < 1e-6);
        }
    }
}

TEST_CASE("A filter on a fixed grid takes any number of samples", "[variable]") {
    // Half a turn at the highest frequency is a delay of one sample.
    const Convolution plan(testDevice(), ConvolutionSpec(Type::Float32, {3, 50})
                                             .axes({1})
                                             .mode(Mode::Same)
                                             .variable(0)
                                             .variable(1)
                                             .transformLength(1, GENERATE(64, 67))
                                             .onSpectrum(ops::shift(1, 1)));
    const std::vector<float> x{1, 2, 3, 4, 5, 6, 7, 8};
    std::vector<float> y(8);
    plan.apply(x, y, ApplyOptions().length(0, 2).length(1, 4));
    CHECK(relativeDistance(y, std::vector<float>{0, 1, 2, 3, 0, 5, 6, 7}) < 1e-6);
}

TEST_CASE("Cosines take a variable batch", "[variable]") {
    const auto specOf = [](const Shape& shape) {
        return FftSpec(Type::Float32, shape).axes({0, 2}).basis(Basis::Cosine2);
    };
    const std::vector<float> x = randomFloats(std::size_t{6} * 3 * 5, 5);
    std::vector<float> expected(x.size());
    std::vector<float> y(x.size());
    Fft(testDevice(), specOf({6, 3, 5})).apply(x, expected);
    Fft(testDevice(), specOf({6, 9, 5}).variable(1)).apply(x, y, ApplyOptions().length(1, 3));
    CHECK(relativeDistance(y, expected) < 1e-6);
}

TEST_CASE("A spec says why an axis cannot be variable", "[variable]") {
    checkRefused(floats({8}, {3}).mode(Mode::Circular).variable(0), "is circular");
    checkRefused(floats({2, 8}, {2, 2, 3}).matrix(Matrix::Full).variable(0), "channel axis");
    checkRefused(floats({8}, {3}).prepareInput().variable(0), "prepareInput");
    checkRefused(floats({8}, {3}).variable(1), "axis 1 does not exist");
    checkRefused(floats({2}, {3}).mode(Mode::Valid).variable(0), "at least as many samples");
    checkRefused(floats({8}, {3}).boundary(Boundary::Reflect).transformLength(0, 16).variable(0),
                 "must be zero");
    checkRefused(
        floats({8}, {3}).variable(0).onStore([](const Sample& s) { return s.value() / s.extent(0); }),
        "use size(0)");
    checkRefused(FftSpec(Type::Float32, {8}).basis(Basis::Sine1).variable(0), "cosines or sines");
    checkRefused(FftSpec(Type::Float32, {2, 8}).axes({1}).inPlace().variable(1),
                 "equal layouts at every length");
}

TEST_CASE("A call with bad lengths or strides is refused, and writes nothing", "[variable]") {
    Convolution plan(testDevice(), floats({2, 10}, {3}).mode(Mode::Valid).variable(1));
    plan.setKernel(randomFloats(3, 6));
    const std::vector<float> x = randomFloats(40, 7);
    std::vector<float> y(40, 7);
    const auto check = [&](const ApplyOptions& call, const std::string& words) {
        checkFails([&] { plan.apply(x, y, call); }, invalid, words);
    };
    check({}, "must give its length");
    check(ApplyOptions().length(1, 11), "is 11; this plan takes from 3 to 10");
    check(ApplyOptions().length(1, 2), "is 2; this plan takes from 3 to 10");
    check(ApplyOptions().length(1, 5).length(0, 1), "does not mark as variable");
    check(ApplyOptions().length(1, 5).inputStrides({11, 1}), "from 0 to the planned 10");
    check(ApplyOptions().length(1, 5).inputStrides({10, 2}), "is fixed at 1");
    check(ApplyOptions().length(1, 5).inputStrides({1}), "it has 2 axes");
    check(ApplyOptions().length(1, 5).outputStrides({2, 1}), "in one place");
    checkFails([&] { plan.apply(ConstView(x).subview(0, 9), y, ApplyOptions().length(1, 5)); }, invalid,
               "needs 10");
    CHECK(y == std::vector<float>(40, 7));
}

TEST_CASE("A ready-made window follows a variable axis", "[variable]") {
    const Fft fft(testDevice(), FftSpec(Type::Float32, {50})
                                    .variable(0)
                                    .transformLength(0, 50)
                                    .onLoad(ops::window(0, ops::Window::Hann, ops::Sampling::Symmetric)));
    const std::vector<float> ones(50, 1);
    std::vector<std::complex<float>> bins(26);
    for (const std::int64_t length : {50, 17, 1}) {
        fft.apply(ones, bins, ApplyOptions().length(0, length));
        CHECK(bins[0].real() == Approx(length == 1 ? 1 : static_cast<double>(length - 1) / 2));
    }
}

} // namespace gpuconv::test
