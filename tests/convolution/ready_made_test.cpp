#include "support/catch.hpp"
#include "support/column.hpp"
#include "support/test_device.hpp"
#include "trials/run.hpp"

#include <gpuconv/gpuconv.hpp>

#include <numbers>

namespace gpuconv::test {
namespace {

using Real = long double;

constexpr Real pi = std::numbers::pi_v<Real>;
constexpr std::int64_t rows = 5;
constexpr std::int64_t columns = 8;

/// What an operation meets at one element.
struct Place {
    Exact value;
    Exact other; ///< In the array of that name.
    std::int64_t row;
    std::int64_t column;

    Real fy() const { return static_cast<Real>(2 * row < rows ? row : row - rows) / rows; }
    Real fx() const { return static_cast<Real>(2 * column < columns ? column : column - columns) / columns; }
    Real radius() const { return std::hypot(fy(), fx()); }
};

struct ReadyMade {
    std::string name;
    Operation<Bin> operation;
    std::function<Exact(const Place&)> expected;
};

/// Runs each operation on the same random values in the spectrum of one plan. A parameter "p" is 0.3125.
void checkReadyMade(Type type, const std::vector<ReadyMade>& operations) {
    const Type complex = trials::complexTypeOf(type);
    const Shape shape{rows, trials::isComplex(type) ? columns : columns / 2 + 1};
    const std::int64_t count = trials::elementsOf(shape);
    Column values = Column::random(complex, count, 1);
    Column other = Column::random(complex, count, 2);
    values.set(3, 0);

    FftSpec spec = FftSpec(type, {rows, columns}).discardOutput();
    ApplyOptions options;
    options.array("values", values.view()).array("other", other.view()).parameter("p", 0.3125);
    std::vector<Column> results;
    results.reserve(operations.size());
    for (const ReadyMade& ready : operations) {
        spec.onSpectrum([&](const Bin& b) { return b.read(Array("values", complex, shape)); })
            .onSpectrum(ready.operation)
            .onSpectrum([&](const Bin& b) { b.write(Array(ready.name, complex, shape), b.value()); });
        options.array(ready.name, results.emplace_back(complex, count).view());
    }
    Fft(testDevice(), spec).apply({Column::random(type, rows * columns, 3).view()}, {}, options);

    for (std::size_t o = 0; o < operations.size(); ++o) {
        Real errors = 0;
        Real squares = 0;
        for (std::int64_t i = 0; i < count; ++i) {
            const Exact expected = operations[o].expected({values[i], other[i], i / shape[1], i % shape[1]});
            errors += std::norm(results[o][i] - expected);
            squares += std::norm(expected);
        }
        INFO(operations[o].name << " of " << nameOf(type));
        CHECK(std::sqrt(errors / squares) <= trials::boundOf(type));
    }
}

/// A sum of cosines with alternating signs, or a triangle if there are no weights.
void addWindows(std::vector<ReadyMade>& operations, const std::string& name, ops::Window shape,
                const std::vector<Real>& weights) {
    const auto at = [=](Real phase) {
        Real sum = weights.empty() ? 1 - std::abs(2 * phase - 1) : 0;
        for (std::size_t k = 0; k < weights.size(); ++k) {
            sum += weights[k] * std::cos(k * pi * (2 * phase + 1));
        }
        return sum;
    };
    operations.push_back({name, ops::window(0, shape),
                          [=](const Place& p) { return p.value * at(static_cast<Real>(p.row) / rows); }});
    operations.push_back(
        {"symmetric " + name, ops::window(-2, shape, ops::Sampling::Symmetric),
         [=](const Place& p) { return p.value * at(static_cast<Real>(p.row) / (rows - 1)); }});
}

Exact delayFactor(Real frequency, Real samples) {
    const Exact factor = std::polar(1.0L, -2 * pi * frequency * samples);
    return frequency == -0.5 ? factor.real() : factor;
}

} // namespace

TEST_CASE("Ready-made operations follow their formulas", "[ready-made]") {
    const Type type = GENERATE(Type::Float32, Type::ComplexFloat64);
    const Array other("other", trials::complexTypeOf(type),
                      {rows, trials::isComplex(type) ? columns : columns / 2 + 1});
    std::vector<ReadyMade> operations{
        {"scale", ops::scale(0.37), [](const Place& p) { return p.value * 0.37L; }},
        {"scale by p", ops::scale("p"), [](const Place& p) { return p.value * 0.3125L; }},
        {"multiply", ops::multiply(other), [](const Place& p) { return p.value * p.other; }},
        {"power", ops::power(), [](const Place& p) { return std::norm(p.value); }},
        {"decibels", ops::decibels(-9),
         [](const Place& p) { return std::max(10 * std::log10(std::norm(p.value)), -9.0L); }},
        {"lowPass", ops::lowPass(0.25), [](const Place& p) { return p.radius() <= 0.25 ? p.value : 0; }},
        {"highPass", ops::highPass(0.25), [](const Place& p) { return p.radius() > 0.25 ? p.value : 0; }},
        {"bandPass", ops::bandPass("p", 0.5),
         [](const Place& p) { return p.radius() >= 0.3125 && p.radius() <= 0.5 ? p.value : 0; }},
        {"gaussian", ops::gaussian(0.75),
         [](const Place& p) { return p.value * std::exp(-2 * std::pow(pi * 0.75L * p.radius(), 2)); }},
        {"derivative", ops::derivative(1),
         [](const Place& p) { return p.fx() == -0.5 ? 0 : p.value * Exact(0, 2 * pi * p.fx()); }},
        {"second derivative", ops::derivative(-1, 2),
         [](const Place& p) { return -p.value * std::pow(2 * pi * p.fx(), 2); }},
        {"third derivative", ops::derivative(0, 3),
         [](const Place& p) { return p.value * Exact(0, -std::pow(2 * pi * p.fy(), 3)); }},
        {"shift", ops::shift(1, "p"), [](const Place& p) { return p.value * delayFactor(p.fx(), 0.3125); }},
        {"shift back", ops::shift(0, -1.25),
         [](const Place& p) { return p.value * delayFactor(p.fy(), -1.25); }},
        {"phaseOnly", ops::phaseOnly(),
         [](const Place& p) { return p.value / std::max(std::abs(p.value), 1e-20L); }},
        {"damped phaseOnly", ops::phaseOnly(0.5),
         [](const Place& p) { return p.value / std::max(std::abs(p.value), 0.5L); }},
    };
    checkReadyMade(type, operations);

    operations.erase(operations.begin() + 3, operations.end());
    addWindows(operations, "Hann", ops::Window::Hann, {0.5L, 0.5L});
    addWindows(operations, "Hamming", ops::Window::Hamming, {0.54L, 0.46L});
    addWindows(operations, "Blackman", ops::Window::Blackman, {0.42L, 0.5L, 0.08L});
    addWindows(operations, "BlackmanHarris", ops::Window::BlackmanHarris,
               {0.35875L, 0.48829L, 0.14128L, 0.01168L});
    addWindows(operations, "FlatTop", ops::Window::FlatTop,
               {0.21557895L, 0.41663158L, 0.277263158L, 0.083578947L, 0.006947368L});
    addWindows(operations, "Bartlett", ops::Window::Bartlett, {});
    checkReadyMade(type, operations);
}

TEST_CASE("The Wiener filter deconvolves, and accumulate adds to the output", "[ready-made]") {
    // The taps are 2 at lag 1, so the filter is 2 / (4 + 1) at lag -1.
    const auto spec = ConvolutionSpec(Type::Float32, {4}, {2})
                          .mode(Mode::Circular)
                          .onSpectrum(ops::wiener(1))
                          .onStore(ops::accumulate());
    std::vector<std::int16_t> output{1, 2, 3, 4};
    Convolution(testDevice(), ConvolutionSpec(spec).outputType(Type::Int16))
        .setKernel(std::vector<float>{0, 2})
        .apply(std::vector<float>{100, 200, 300, 400}, output);
    CHECK(output == std::vector<std::int16_t>{81, 122, 163, 44});
}

} // namespace gpuconv::test
