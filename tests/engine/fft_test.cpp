#include "backend/reference/checked_memory.hpp"
#include "backend/reference/interpreter.hpp"
#include "fft/butterfly.hpp"
#include "fft/factoring.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"

#include <array>
#include <complex>
#include <cstring>
#include <numbers>

namespace gpuconv::test {
namespace {

using fft::Butterfly;
using Numbers = std::vector<std::complex<double>>;

/// Interprets one direction of a butterfly in double.
Numbers evaluated(const Butterfly& butterfly, decltype(&Butterfly::forward) direction,
                  const Numbers& inputs) {
    ir::Builder builder("butterfly", 1, 1);
    const int buffer = builder.addBuffer({.name = "values", .scalar = ir::Scalar::Float64, .width = 2});
    std::vector<fft::Complex> values;
    for (const auto& input : inputs) {
        values.push_back({builder.real(input.real(), ir::Scalar::Float64),
                          builder.real(input.imag(), ir::Scalar::Float64)});
    }
    values = (butterfly.*direction)(values);
    for (int k = 0; k < std::ssize(values); ++k) {
        builder.store(buffer, builder.integer(k), std::array{values[k].re, values[k].im},
                      builder.boolean(true));
    }

    Numbers outputs(values.size());
    const auto bytes = std::as_writable_bytes(std::span(outputs));
    const backend::reference::CheckedMemory memory(std::ssize(bytes));
    backend::reference::interpret(std::move(builder).finish(1),
                                  {.groups = 1, .bindings = std::array{backend::Binding{&memory, 0}}});
    std::memcpy(bytes.data(), memory.read(0), bytes.size());
    return outputs;
}

void checkButterfly(const Butterfly& butterfly) {
    INFO("radix " << butterfly.radix << ", kind " << static_cast<int>(butterfly.kind));
    const int radix = butterfly.radix;
    const std::vector<float> parts = randomFloats(2 * radix, radix);
    Numbers samples(radix);
    for (int n = 0; n < radix; ++n) {
        samples[n] = {parts[n], butterfly.kind == Butterfly::Kind::Complex ? parts[radix + n] : 0};
    }

    const Numbers bins = evaluated(butterfly, &Butterfly::forward, samples);
    const Numbers again = evaluated(butterfly, &Butterfly::inverse, bins);
    long double error = 0;
    for (int k = 0; k < butterfly.bins(); ++k) {
        const long double frequency = butterfly.kind == Butterfly::Kind::Negacyclic ? 2 * k + 0.5 : k;
        std::complex<long double> sum = bins[k];
        for (int n = 0; n < radix; ++n) {
            const long double angle = -2 * std::numbers::pi_v<long double> * n * frequency / radix;
            sum -= std::complex<long double>(samples[n]) * std::polar(1.0L, angle);
        }
        error += std::norm(sum) / radix;
    }
    for (int n = 0; n < radix; ++n) {
        error += std::norm(again[n] / butterfly.gain() - samples[n]);
    }
    CHECK(std::sqrt(error / radix) < 5e-16);
}

} // namespace

TEST_CASE("Butterflies of every radix and kind follow their definition", "[fft]") {
    for (int radix = 1; radix <= 80; ++radix) {
        checkButterfly({radix, Butterfly::Kind::Complex});
        checkButterfly({radix, Butterfly::Kind::Real});
        checkButterfly({radix + radix % 2, Butterfly::Kind::Negacyclic});
    }
}

TEST_CASE("Butterflies take about as few operations as the best known", "[fft]") {
    CHECK(Butterfly{4}.operations() == 16);
    CHECK(Butterfly{8}.operations() == 52);
    CHECK(Butterfly{16}.operations() == 144);
    CHECK(Butterfly{32}.operations() <= 376);
    CHECK(Butterfly{32, Butterfly::Kind::Real}.operations() < 376 / 2);
}

TEST_CASE("Factoring agrees with trial division", "[fft]") {
    std::vector<std::int64_t> smooth;
    for (std::int64_t n = 1; n <= 1000; ++n) {
        std::vector<std::int64_t> divisors;
        for (std::int64_t d = 1; d <= n; ++d) {
            if (n % d == 0) {
                divisors.push_back(d);
            }
        }
        CHECK(fft::divisors(n) == divisors);
        if (n >= 100 && fft::isSmooth(n, 11)) {
            smooth.push_back(n);
        }
    }
    CHECK(fft::smoothNumbers(100, 1000, 11) == smooth);
    CHECK(fft::primeFactors(3074) == std::vector<std::int64_t>{2, 29, 53});
    CHECK(fft::factorings(72, 2, 18) == std::vector<std::vector<int>>{{18, 4}, {12, 6}, {9, 8}});
}

} // namespace gpuconv::test
