#include "support/answers.hpp"
#include "support/data.hpp"
#include "support/elementwise.hpp"
#include "support/refusals.hpp"

#include <gpuconv/gpuconv.hpp>

#include <numbers>
#include <numeric>

// Numbers at the ends of what their types hold: each gives the right value, or is refused.
namespace gpuconv::test {

TEST_CASE("Integers wider than a float's 24 bits stay exact", "[ranges]") {
    for (const Type type : {Type::Int32, Type::UInt32, Type::Int64}) {
        const ConvolutionSpec spec(type, {3}, {1});
        if (!testDevice().info().limits.float64) {
            checkRefused(spec, "integers of at most 16 bits", ErrorCode::Unsupported);
            continue;
        }
        Column input(type, {123456789, 16777217, 2147483647});
        Column output(type, 3);
        Convolution(testDevice(), spec)
            .setKernel(Column(type, std::vector{1.0L}).view())
            .apply(input.view(), output.view());
        CHECK(output == input);
    }
    if (!testDevice().info().limits.float64) {
        return;
    }

    // Narrow operands may have a wide result.
    Convolution square(testDevice(), ConvolutionSpec(Type::Int16, {1}, {1}).outputType(Type::Int32));
    const std::vector<std::int16_t> factor{32767};
    CHECK(resultOf<std::int32_t>(square.setKernel(factor), factor, 1)[0] == 32767 * 32767);

    const std::vector<std::int32_t> counts{1000000001, 1000000000, 1000000001, 1000000000};
    std::vector<std::complex<float>> bins(3);
    Fft(testDevice(), FftSpec(Type::Int32, {4})).apply(counts, bins);
    CHECK(bins[2] == 2.0F);

    Floats steps(4);
    signal::Fir(testDevice(), Type::Int32, Floats{1, -1}).process(counts, steps);
    checkClose(Floats(steps.begin() + 1, steps.end()), {-1, 1, -1}, 1e-3);

    Floats power(3);
    signal::welch(testDevice(), Type::Int32, {4},
                  {.window = {1, 1, 1, 1}, .scaling = signal::Scaling::Spectrum})
        .apply(counts, power);
    checkClose(power, {0, 0, 0.25});
}

TEST_CASE("An integer formula that passes 2^63 is not wrapped", "[ranges]") {
    constexpr std::int64_t n = 1024;
    const Fft plan(testDevice(),
                   FftSpec(Type::Float32, {n}).outputType(Type::Float32).onSpectrum([](const Bin& b) {
                       const Expr square = b.harmonic(0) * b.harmonic(0);
                       return square * square * square * square * 1e-17;
                   }));
    Floats powers(n / 2 + 1);
    plan.apply(Floats(n), powers);
    for (std::size_t k = 0; k < powers.size(); ++k) {
        CHECK(std::abs(powers[k] - std::pow(k, 8) * 1e-17) <= 1e-6 * std::pow(k, 8) * 1e-17);
    }
}

TEST_CASE("Integers are exact as far as 64 bits reach, and saturate beyond", "[ranges]") {
    constexpr long double most = 0x1p63L - 1;
    const long double largest = std::min(most, std::nextafter(0x1p63L, 0.0L)); // That a long double holds.
    const Column a(Type::Int64,
                   {0x1p62L + 1, 0x1p62L + 1, -0x1p62L - 3, 123456789012345, 0x1p32L, largest, 7});
    const Column b(Type::Int64, {1, 4, 8, -98765432109876, 0x1p32L, 1, -3});
    const auto held = [&](Exact value) { return std::clamp(value.real(), -most - 1, most); };
    const auto truth = [](bool holds) { return holds ? 1.0L : 0.0L; };
    const auto productModulo = [](std::int64_t divisor) {
        return [=](Exact x, Exact y) {
            const auto factor = static_cast<std::int64_t>(x.real());
            const auto times =
                static_cast<std::uint64_t>(trials::modulo(static_cast<std::int64_t>(y.real()), divisor));
            std::int64_t product = 0;
            for (int bit = 62; bit >= 0; --bit) {
                product =
                    (2 * product + ((times >> bit & 1) != 0 ? trials::modulo(factor, divisor) : 0)) % divisor;
            }
            return static_cast<long double>(product);
        };
    };
    const auto asFloat = [](Exact, Exact, Exact result) { return 1e-6L * std::abs(result); };
    checkElementwise(
        Type::Float32, a, b,
        {{"sum", Type::Int64, [](const auto& x, const auto& y) { return x + y; },
          [&](Exact x, Exact y) { return held(x + y); }},
         {"product", Type::Int64, [](const auto& x, const auto& y) { return x * y; },
          [&](Exact x, Exact y) { return held(x * y); }},
         {"real product", Type::Float32, [](const auto& x, const auto& y) { return x * y; },
          std::multiplies(), asFloat},
         {"sign", Type::Int8, [](const auto& x, const auto& y) { return select(x * y > 0, 1, 0); },
          [&](Exact x, Exact y) { return truth((x * y).real() > 0); }},
         {"narrowed", Type::Int32, [](const auto& x, const auto& y) { return cast(x * y, Type::Int8); },
          [](Exact x, Exact y) { return std::clamp((x * y).real(), -128.0L, 127.0L); }},
         {"quotient", Type::Float32, [](const auto& x, const auto& y) { return quotient(abs(x * y), 1024); },
          [](Exact x, Exact y) { return std::floor(std::abs(x * y) / 1024); }, asFloat},
         {"remainder", Type::Int64, [](const auto& x, const auto& y) { return x * y % 1009; },
          productModulo(1009)},
         {"large remainder", Type::Int64, [](const auto& x, const auto& y) { return x * y % 999999999989; },
          productModulo(999999999989)},
         {"of literals", Type::Float32,
          [](const auto&, const auto&) { return Expr(std::int64_t{1} << 62) * 16 * 0x1p-60; },
          [](Exact, Exact) { return 64.0L; }}});

    const Array table("table", Type::Float32, {4});
    const Fft gathers(
        testDevice(),
        FftSpec(Type::Float32, {3, 1}).axes({1}).outputType(Type::Float32).onStore([&](const Sample& s) {
            return s.gather(table, {s.index(0) * (std::int64_t{1} << 62) * 2 + 1});
        }));
    Floats gathered(3);
    gathers.apply(Floats(3), gathered, ApplyOptions().array("table", Floats{5, 6, 7, 8}));
    CHECK(gathered == Floats{6, 0, 0});

    checkRefused(floats({8}, {3}).onStore([](const Sample& s) {
        return quotient(s.parameter("p", Type::Int64) * s.parameter("q", Type::Int64), 2) % 3;
    }),
                 "may pass 2^63");
}

TEST_CASE("A number that a float cannot hold is refused by name", "[ranges]") {
    const auto times = [](double factor) {
        return floats({2}, {1}).onStore([=](const Sample& s) { return s.value() * factor; });
    };
    checkRefused(times(1.1e-68), "the literal 1.1e-68");
    checkRefused(times(-1e40), "the literal -1e+40");
    checkRefused(times(1e-43), "the literal 1e-43");
    checkRefused(floats({2}, {1}).scale(1e-50), "the scale is 1e-50");

    Convolution plan(testDevice(), floats({2}, {1}).onStore(ops::scale("gain")));
    plan.setKernel(Floats{1});
    for (const double gain : {1e40, -1e-50}) {
        checkFails([&] { resultOf<float>(plan, Floats(2), 2, ApplyOptions().parameter("gain", gain)); },
                   invalid, "which float32 cannot hold");
    }
    CHECK(std::isinf(resultOf<float>(plan, Floats{1, 1}, 2, ApplyOptions().parameter("gain", INFINITY))[0]));

    // Over the number of bins, this scale is far below the least float.
    const Convolution tiny(testDevice(), ConvolutionSpec(Type::Float32, {4096})
                                             .mode(Mode::Circular)
                                             .scale(1.5e-39)
                                             .onSpectrum(ops::lowPass(0.1)));
    CHECK(std::abs(resultOf<float>(tiny, Floats(4096, 1e20F), 4096)[7] / 1.5e-19 - 1) < 1e-6);
}

TEST_CASE("Complex quotients and powers are right over the whole range", "[ranges]") {
    const std::vector<long double> sizes{1e-37L, 1e-36L, 1e-30L, 1e-14L, 1, 1e13L, 1e30L, 2e37L};
    std::vector<std::pair<Exact, Exact>> pairs;
    for (const long double x : sizes) {
        for (const long double y : sizes) {
            if (std::abs(std::log10(x / y)) < 36) {
                pairs.emplace_back(Exact(x, -0.4L * x), Exact(0.3L * y, y));
            }
        }
    }
    Column a(Type::ComplexFloat32, std::ssize(pairs));
    Column b = a;
    for (std::int64_t i = 0; i < a.size(); ++i) {
        a.set(i, pairs[i].first);
        b.set(i, pairs[i].second);
    }
    checkElementwise(Type::Float32, a, b,
                     {{"quotient", Type::ComplexFloat32, [](const auto& x, const auto& y) { return x / y; },
                       std::divides(), [](Exact, Exact, Exact result) { return 6e-7L * std::abs(result); }},
                      {"by infinity", Type::ComplexFloat32,
                       [](const auto& x, const auto& y) { return x / complex(real(y) * INFINITY, imag(y)); },
                       [](Exact, Exact) { return Exact(); }}});

    checkElementwise(Type::Float32, Column(Type::Float32, {-0.0L, -0.0L, -0.0L, 0.0L}),
                     Column(Type::Float32, {-1, -2, -0.5L, -1}),
                     {{"pow", Type::Float32, [](const auto& x, const auto& y) { return pow(x, y); },
                       [](Exact x, Exact y) { return std::pow(x.real(), y.real()); }},
                      {"of a literal", Type::Float32, [](const auto&, const auto& y) { return pow(-0.0, y); },
                       [](Exact, Exact y) { return std::pow(-0.0L, y.real()); }},
                      {"by a literal", Type::Float32, [](const auto&, const auto& y) { return y / -0.0; },
                       [](Exact, Exact) { return std::numeric_limits<long double>::infinity(); }}});
}

TEST_CASE("A density near the least float does not vanish in the mean over frames", "[ranges]") {
    if (testDevice().info().id.starts_with("vulkan")) {
        return; // Its drivers may flush subnormal numbers to 0.
    }
    Floats noise = randomFloats(163840, 5);
    std::ranges::transform(noise, noise.begin(),
                           [](float x) { return x * 2e-20F * std::numbers::sqrt3_v<float>; });
    Floats density(129);
    signal::welch(testDevice(), Type::Float32, {163840}, {.sampleRate = 16384}).apply(noise, density);
    CHECK(std::abs(std::accumulate(&density[2], &density[128], 0.0) / 126 / 4.88e-44 - 1) < 0.03);
}

} // namespace gpuconv::test
