#include "fft/roots.hpp"
#include "support/catch.hpp"
#include "support/wide.hpp"

#include <random>

namespace gpuconv::test {
namespace {

double distanceBetween(Wide a, Wide b) {
    return std::abs((a - b).high());
}

} // namespace

TEST_CASE("Wide products and quotients of integers keep 100 bits", "[wide]") {
    std::mt19937_64 random(1);
    for (int trial = 0; trial < 1000; ++trial) {
        const auto a = static_cast<std::int64_t>(random() >> 33);
        const auto b = -static_cast<std::int64_t>(random() >> 33) - 1;
        REQUIRE(Wide::ofInteger(a) * Wide::ofInteger(b) == Wide::ofInteger(a * b));

        // (c + 1) (c - 1) and c c are both near 2^100, and differ by 1.
        const Wide c = Wide::ofInteger(static_cast<std::int64_t>(random() >> 14));
        REQUIRE(c * c - (c + 1) * (c - 1) == 1);

        const Wide third = Wide::ofInteger(a) / Wide::ofInteger(3 * b);
        REQUIRE(distanceBetween(third * 3 * Wide::ofInteger(b), Wide::ofInteger(a)) <= 1e-30 * a);
    }
}

TEST_CASE("Wide functions have 30 digits", "[wide]") {
    const Wide e = Wide::sum(std::numbers::e, 1.4456468917292502e-16);
    CHECK(distanceBetween(wide::exponential(1), e) < 1e-30);
    CHECK(distanceBetween(wide::exponential(-40) * wide::exponential(41), e) < 1e-29);

    // The sine of a twelfth of a turn is a half, and its cosine is the root of three quarters.
    for (const double whole : {0.0, -3.0}) {
        const WideComplex point = wide::turned(Wide(1) / 12 + whole);
        CHECK(distanceBetween(point.im, 0.5) < 1e-30);
        CHECK(distanceBetween(point.re * point.re, 0.75) < 1e-30);
    }
    CHECK(wide::turned(Wide::ofInteger(std::int64_t{1} << 60) + 0.75).rounded() == std::complex(0.0, -1.0));
}

TEST_CASE("A root of unity has 30 digits", "[wide]") {
    for (const std::int64_t n : {1, 2, 3, 8, 12, 37, 1000}) {
        WideComplex power = 1;
        for (std::int64_t k = 0; k <= n; ++k) {
            const WideComplex root = fft::rootOfUnity(k, n);
            const double angle = -2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(n);
            REQUIRE(std::abs(root.rounded() - std::polar(1.0, angle)) < 2e-15);
            REQUIRE(std::abs((root + -power).rounded()) <= 1e-30 * k);
            power = power * fft::rootOfUnity(1, n);
        }
    }
}

} // namespace gpuconv::test
