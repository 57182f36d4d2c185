#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/test_device.hpp"

#include <gpuconv/gpuconv.hpp>

#include <numbers>

namespace gpuconv::test {
namespace {

using Complex = std::complex<double>;
using Floats = std::vector<float>;

const std::vector<double> samples{1, 2, 3, 4, 5};
const std::vector<double> taps{1, 10, 100, 1000};

/// By every method on the interpreter, and by the planner's choice where plans take time to compile.
template <class T>
void checkAnswer(const ConvolutionSpec& spec, const std::vector<T>& input, const std::vector<T>& kernel,
                 const std::vector<T>& expected) {
    std::vector specs{spec};
    if (testDevice().info().kind == DeviceKind::Interpreter) {
        for (const Method method : {Method::Fft, Method::OverlapSave, Method::Direct}) {
            specs.push_back(ConvolutionSpec(spec).method(method));
        }
    }
    for (const ConvolutionSpec& each : specs) {
        std::vector<T> output(expected.size(), NAN);
        convolve(testDevice(), input, kernel, output, each);
        CAPTURE(output, expected);
        CHECK(std::ranges::equal(output, expected, [](T a, T b) { return std::abs(a - b) < 1e-11; }));
    }
}

ConvolutionSpec example(Mode mode) {
    return ConvolutionSpec(Type::Float64, {5}, {4}).mode(mode);
}

void checkExample(const ConvolutionSpec& spec, const std::vector<double>& expected) {
    CHECK(spec.outputShape() == Shape{std::ssize(expected)});
    checkAnswer(spec, samples, taps, expected);
}

} // namespace

TEST_CASE("Each mode keeps its documented window", "[answers]") {
    checkExample(example(Mode::Full), {1, 12, 123, 1234, 2345, 3450, 4500, 5000});
    checkExample(example(Mode::Same), {12, 123, 1234, 2345, 3450});
    checkExample(example(Mode::Valid), {1234, 2345});
    checkExample(example(Mode::Causal), {1, 12, 123, 1234, 2345});
    checkExample(example(Mode::Circular), {3451, 4512, 5123, 1234, 2345});

    checkExample(example(Mode::Full).correlate(), {1000, 2100, 3210, 4321, 5432, 543, 54, 5});
    checkExample(example(Mode::Same).correlate(), {2100, 3210, 4321, 5432, 543});
    checkExample(example(Mode::Valid).correlate(), {4321, 5432});
    checkExample(example(Mode::Circular).correlate(), {4321, 5432, 1543, 2154, 3215});
}

TEST_CASE("Origin, window and lags move the taps as documented", "[answers]") {
    checkExample(example(Mode::Same).origin(0, 2), {123, 1234, 2345, 3450, 4500});
    checkExample(example(Mode::Full).window(0, 6, 3), {4500, 5000, 0});
    checkExample(example(Mode::Same).lags(Lags::Wrapped), {2301, 3412, 4523, 5034, 45});
    checkExample(example(Mode::Same).lags(Lags::NonNegative).parity(0, Parity::Even),
                 {4321, 5442, 663, 1284, 2345});
}

TEST_CASE("Each boundary extends the input as documented", "[answers]") {
    const auto check = [](Boundary boundary, const std::vector<double>& expected) {
        const auto spec = ConvolutionSpec(Type::Float64, {4}, {1}).window(0, -3, 10).boundary(boundary);
        checkAnswer(boundary == Boundary::Constant ? ConvolutionSpec(spec).constant(9) : spec, {1, 2, 3, 4},
                    {1}, expected);
    };
    check(Boundary::Constant, {9, 9, 9, 1, 2, 3, 4, 9, 9, 9});
    check(Boundary::Wrap, {2, 3, 4, 1, 2, 3, 4, 1, 2, 3});
    check(Boundary::Nearest, {1, 1, 1, 1, 2, 3, 4, 4, 4, 4});
    check(Boundary::Reflect, {3, 2, 1, 1, 2, 3, 4, 4, 3, 2});
    check(Boundary::Mirror, {4, 3, 2, 1, 2, 3, 4, 3, 2, 1});
}

TEST_CASE("Correlation conjugates the kernel, and not the input", "[answers]") {
    const auto spec = ConvolutionSpec(Type::ComplexFloat64, {1}, {1}).correlate();
    checkAnswer<Complex>(spec, {{0, 1}}, {{0, 2}}, {2});
    checkAnswer<Complex>(spec, {{0, 1}}, {2}, {{0, 2}});
}

TEST_CASE("A symmetric matrix of six different entries equals the full one", "[answers]") {
    constexpr std::int64_t n = 200;
    constexpr std::int64_t k = 75;
    const Floats input = randomFloats(3 * n, 1);
    const Floats triangle = randomFloats(6 * k, 2);
    Floats full;
    for (const int entry : {0, 1, 2, 1, 3, 4, 2, 4, 5}) {
        full.insert(full.end(), triangle.begin() + entry * k, triangle.begin() + (entry + 1) * k);
    }

    const auto result = [&](const Floats& kernel, Shape shape, Matrix form) {
        Floats output(3 * n);
        convolve(testDevice(), input, kernel, output,
                 ConvolutionSpec(Type::Float32, {3, n}, std::move(shape)).mode(Mode::Same).matrix(form));
        return output;
    };
    CHECK(relativeDistance(result(triangle, {6, k}, Matrix::Symmetric),
                           result(full, {3, 3, k}, Matrix::Full)) < 1e-6);
}

TEST_CASE("Flat spectra of 1 and 2 scale real ones, in several uploads", "[answers]") {
    constexpr std::int64_t n = 16384;
    const Device device = testDevice().withLimits(GENERATE("shared=32768", "shared=65536"));
    Convolution convolution(device,
                            ConvolutionSpec(Type::Float32, {n}, {2, n}).mode(Mode::Circular).axes({-1}));
    const auto distanceFrom = [&](float first, float second) {
        Floats expected(n, first);
        expected.resize(2 * n, second);
        const Floats ones(n, 1);
        Floats output(2 * n);
        convolution.apply(ones, output);
        return relativeDistance(output, expected);
    };

    Floats spectra(n / 2 + 1, 1);
    spectra.resize(n + 2, 2);
    convolution.kernel().setSpectrum(spectra);
    CHECK(distanceFrom(1, 2) < 1e-6);

    Floats impulses(2 * n);
    impulses[0] = 2;
    impulses[n] = 1;
    convolution.setKernel(impulses);
    CHECK(distanceFrom(2, 1) < 1e-6);
    CHECK(convolution.info().launches() <= 3);
}

TEST_CASE("The spectrum of a delay rotates the input, in one, two and three uploads", "[answers]") {
    constexpr std::size_t n = 4096;
    const auto [limits, leastPasses] =
        GENERATE(std::pair("", 1), std::pair("shared=1024", 2), std::pair("shared=256", 3));
    const Floats parts = randomFloats(2 * n, 1);
    std::vector<Complex> x(n);
    std::vector<Complex> delay(n);
    std::vector<Complex> y(n);
    for (std::size_t i = 0; i < n; ++i) {
        x[i] = {parts[i], parts[n + i]};
        delay[i] = Complex(std::polar(1.0L, -2 * std::numbers::pi_v<long double> * i / n));
    }

    Convolution convolution(testDevice().withLimits(limits),
                            ConvolutionSpec(Type::ComplexFloat64, {n}, {n}).mode(Mode::Circular));
    convolution.kernel().setSpectrum(delay);
    convolution.apply(x, y);
    double squares = 0;
    for (std::size_t i = 0; i < n; ++i) {
        squares += std::norm(y[(i + 1) % n] - x[i]);
    }
    CHECK(std::sqrt(squares / n) < 2e-15);
    CHECK(convolution.info().passes() >= leastPasses);
}

TEST_CASE("A tile that leaves no room for padding is swizzled", "[answers]") {
    constexpr std::int64_t items = 3;
    constexpr std::int64_t n = 1024;
    constexpr std::int64_t delay = 5;
    const bool isSplit = GENERATE(false, true);
    const bool removesMean = GENERATE(false, true);
    auto spec = ConvolutionSpec(Type::ComplexFloat32, {items, n}, {n}).mode(Mode::Circular);
    if (removesMean) {
        spec.onLoad([](const Sample& s) { return s.value() - s.mean(s.value()); });
    }
    Convolution convolution(testDevice().withLimits(isSplit ? "shared=4096" : "shared=8192"), spec);
    CHECK(convolution.info().describe().find("swizzled") != std::string::npos);

    // These hold the two parts of each complex number side by side.
    const Floats input = randomFloats(2 * items * n, 1);
    Floats expected(input.size());
    for (std::int64_t line = 0; line < 2 * items; ++line) {
        const auto at = [&](std::int64_t i) { return 2 * (line / 2 * n + i % n) + line % 2; };
        float mean = 0;
        for (std::int64_t i = 0; i < n && removesMean; ++i) {
            mean += input[at(i)] / n;
        }
        for (std::int64_t i = 0; i < n; ++i) {
            expected[at(i + delay)] = input[at(i)] - mean;
        }
    }
    Floats taps(2 * n);
    taps[2 * delay] = 1;
    Floats output(input.size());
    convolution.setKernel(ConstView(taps).as(Type::ComplexFloat32))
        .apply(ConstView(input).as(Type::ComplexFloat32), View(output).as(Type::ComplexFloat32));
    CHECK(relativeDistance(output, expected) < 1e-6);
}

TEST_CASE("Every channel's kernel keeps its odd parity when it is prepared on its own", "[answers]") {
    const auto spec = ConvolutionSpec(Type::Float32, {2, 64}, {2, 3})
                          .axes({1})
                          .channelAxis(0)
                          .mode(Mode::Circular)
                          .lags(Lags::NonNegative)
                          .parity(1, Parity::Odd)
                          .onSpectrum([](const Bin& bin) { return bin.value(); });
    std::vector<float> input(128);
    input[2] = input[64 + 2] = 1;
    std::vector<float> expected(128);
    std::ranges::copy(std::array<float, 5>{-3, -2, 0, 2, 3}, expected.begin());
    std::ranges::copy(std::array<float, 5>{-30, -20, 0, 20, 30}, expected.begin() + 64);

    std::vector<float> output(128);
    Convolution(testDevice().withLimits("shared=64,registers=36"), spec)
        .setKernel(std::vector<float>{0, 2, 3, 0, 20, 30})
        .apply(input, output);
    CHECK(relativeDistance(output, expected) < 1e-6);
}

} // namespace gpuconv::test
