#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/direct.hpp"
#include "support/refusals.hpp"

#include <gpuconv/gpuconv.hpp>

#include <numeric>

namespace gpuconv::test {

namespace {

const Device& smallDevice() {
    static const Device device = testDevice().withLimits("memory=40000");
    return device;
}

} // namespace

TEST_CASE("A tile of a large host array moves only its own elements", "[pieces]") {
    constexpr std::int64_t width = 4096;
    const std::vector<float> picture = randomFloats(16 * width, 1);
    const std::vector<float> taps = randomFloats(5, 2);
    const ConvolutionSpec spec =
        floats({16, 20}, {5}).mode(Mode::Same).inputStrides({width, -2}).outputStrides({1, width});
    std::vector<float> y(20 * width, 7);
    std::vector<float> expected = y;
    for (std::int64_t row = 0; row < 16; ++row) {
        std::vector<float> x(20);
        std::ranges::generate(x, [&, column = 40]() mutable { return picture[row * width + (column -= 2)]; });
        const std::vector<float> own = directSum(x, taps, Mode::Same);
        for (std::int64_t column = 0; column < 20; ++column) {
            expected[row + column * width] = own[column];
        }
    }

    const Statistics before = statistics();
    const bool isPlanned = GENERATE(true, false);
    if (isPlanned) {
        Convolution(testDevice(), spec).setKernel(taps).apply(picture, y);
    } else {
        convolve(testDevice(), picture, taps, y, spec);
    }

    // The plan for a class of lengths goes in pieces, and a piece includes the boundary that its taps reach.
    const std::int64_t boundary = isPlanned ? 0 : 4;
    CHECK(statistics().bytesToDevice - before.bytesToDevice == (16 * (20 + boundary) + 5) * 4);
    CHECK(statistics().bytesToHost - before.bytesToHost == 16 * 20 * 4);
    CHECK(relativeDistance(y, expected) < 1e-7);
}

TEST_CASE("Copies of many blocks go through several threads", "[pieces][threads]") {
    constexpr std::int64_t rows = 70;
    constexpr std::int64_t width = 40000;
    const std::vector<float> x = randomFloats(rows * width, 3);
    std::vector<float> y(rows * 3);

    // Only the last three outputs are computed, which spares the interpreter.
    const std::vector<float> taps{2};
    Convolution(testDevice(), floats({rows, width}, {1}).window(1, width - 3, 3)).setKernel(taps).apply(x, y);
    for (std::int64_t i = 0; i < rows * 3; ++i) {
        CHECK(y[i] == 2 * x[i / 3 * width + width - 3 + i % 3]);
    }
}

TEST_CASE("Operations in pieces see the whole signal, and reductions add up all of it", "[pieces]") {
    constexpr std::int64_t n = 30000;
    const Boundary boundary = GENERATE(Boundary::Zero, Boundary::Wrap, Boundary::Mirror);
    const std::vector<float> x = randomFloats(2 * n, 4);
    const std::vector<float> gate = randomFloats(n, 5);
    const std::vector<float> taps = randomFloats(9, 6);
    Convolution plan(smallDevice(), floats({2, n}, {9})
                                        .mode(Mode::Same)
                                        .boundary(boundary)
                                        .onLoad([](const Sample& s) {
                                            return s.value() * s.read(Array("gate", Type::Float32, {n})) +
                                                   1.0 * s.index(1) / s.extent(1);
                                        })
                                        .onStore([](const Sample& s) {
                                            s.sum(Array("energies", Type::Float32, {2, 1}), norm(s.value()));
                                            s.argmax(Array("peak", Type::Float32, {1}),
                                                     Array("place", Type::Int32, {1}), s.value());
                                            return s.value() + s.input();
                                        }));
    REQUIRE(plan.info().pieces() > 20);

    std::vector<float> filtered;
    std::vector<float> expectedEnergies;
    for (const std::int64_t row : {0, 1}) {
        std::vector<float> loaded(n);
        for (std::int64_t i = 0; i < n; ++i) {
            loaded[i] = x[row * n + i] * gate[i] + static_cast<float>(i) / n;
        }
        const std::vector<float> own = directSum(loaded, taps, Mode::Same, boundary);
        expectedEnergies.push_back(
            static_cast<float>(std::inner_product(own.begin(), own.end(), own.begin(), 0.0)));
        append(filtered, own);
    }
    std::vector<float> expected(x.size());
    std::ranges::transform(filtered, x, expected.begin(), std::plus());

    std::vector<float> y(x.size());
    std::vector<float> energies(2, NAN);
    std::vector<float> peak(1, 1e9);
    std::vector<std::int32_t> place(1);
    plan.setKernel(taps).apply(x, y,
                               ApplyOptions()
                                   .array("gate", gate)
                                   .array("energies", energies)
                                   .array("peak", peak)
                                   .array("place", place));
    CHECK(relativeDistance(y, expected) < 1e-6);
    CHECK(relativeDistance(energies, expectedEnergies) < 2e-6);
    CHECK(place[0] == std::ranges::max_element(filtered) - filtered.begin());
}

TEST_CASE("A signal in place goes in pieces, though each overwrites what its neighbours read", "[pieces]") {
    const Boundary boundary = GENERATE(Boundary::Reflect, Boundary::Wrap);
    std::vector<float> x = randomFloats(20000, 7);
    const std::vector<float> taps = randomFloats(40, 8);
    const std::vector<float> expected = directSum(x, taps, Mode::Same, boundary);
    Convolution(smallDevice(), floats({20000}, {40}).mode(Mode::Same).boundary(boundary).inPlace())
        .setKernel(taps)
        .apply(x, x);
    CHECK(relativeDistance(x, expected) < 1e-6);
}

TEST_CASE("A long call reports its progress, and can be cancelled", "[pieces]") {
    const std::vector<float> x = randomFloats(std::size_t{400} * 64, 9);
    std::vector<float> bins(std::size_t{400} * 66);
    const View output = View(bins).as(Type::ComplexFloat32);

    // The arrays are larger than the first device, and only large for the second.
    const Fft plan(GENERATE(true, false) ? smallDevice() : testDevice().withLimits("memory=300000"),
                   FftSpec(Type::Float32, {400, 64}).axes({1}));
    struct Stop {};
    CHECK_THROWS_AS(plan.apply(x, output, ApplyOptions().onProgress([](double) { throw Stop(); })), Stop);
    CHECK(bins.back() == 0);
    CHECK(bins[bins.size() - 2] == 0);

    std::vector<double> reports;
    plan.apply(x, output, ApplyOptions().onProgress([&](double done) { reports.push_back(done); }));
    REQUIRE(reports.size() > 4);
    CHECK(std::ranges::is_sorted(reports));
    CHECK(reports.back() == 1);
    CHECK(relativeDistance(std::span(bins).last(66), directSpectrum(std::span(x).last(64), 64, 33)) < 1e-6);
}

TEST_CASE("One transform that is too large is refused with its size", "[pieces]") {
    checkFails([] { const Fft plan(smallDevice(), FftSpec(Type::ComplexFloat32, {3, 8192}).axes({1})); },
               ErrorCode::LimitExceeded,
               "needs at least 131072 bytes, 65536 of them in one buffer, even for its smallest piece; the "
               "device has 40000");
}

TEST_CASE("Host arrays beside device arrays move without their wide gaps", "[pieces]") {
    // The taps, the input and the output are tiles of one wide array, and their rows run backwards.
    constexpr std::int64_t width = 5000;
    const Strides strides{-width, 1};
    std::vector<float> wide(6 * width);
    std::ranges::generate(wide, [n = 0]() mutable { return static_cast<float>(n++ * 37 % 101); });
    const std::vector<float> before = wide;
    const auto at = [&](std::int64_t first, std::int64_t rows, std::int64_t i, std::int64_t j) {
        return first + (rows - 1 - i) * width + j;
    };

    const auto spec = ConvolutionSpec(Type::Float32, {6, 8}, {2, 3}).mode(Mode::Valid).kernelStrides(strides);
    Convolution fromHost(testDevice(), ConvolutionSpec(spec).inputStrides(strides));
    Convolution toHost(testDevice(), ConvolutionSpec(spec).outputStrides(strides));
    const Statistics start = statistics();
    Buffer result(testDevice(), Type::Float32, 30);
    fromHost.setKernel(View(wide).subview(100)).apply(wide, result);
    CHECK(statistics().bytesToDevice - start.bytesToDevice == (6 + 48) * 4);

    std::vector<float> dense(48);
    for (std::int64_t e = 0; e < 48; ++e) {
        dense[e] = wide[at(0, 6, e / 8, e % 8)];
    }
    toHost.setKernel(View(wide).subview(100)).apply(Buffer(testDevice(), dense), View(wide).subview(200));
    CHECK(statistics().bytesToHost - start.bytesToHost == 30 * 4);

    const std::vector<float> onDevice = result.read<float>();
    for (std::int64_t e = 0; e < 30; ++e) {
        double sum = 0;
        for (std::int64_t tap = 0; tap < 6; ++tap) {
            sum +=
                before[at(100, 2, tap / 3, tap % 3)] * dense[(e / 6 + 1 - tap / 3) * 8 + e % 6 + 2 - tap % 3];
        }
        const std::int64_t place = at(200, 5, e / 6, e % 6);
        CHECK(onDevice[e] == Approx(sum));
        CHECK(std::exchange(wide[place], before[place]) == Approx(sum));
    }
    CHECK(wide == before);
}

} // namespace gpuconv::test
