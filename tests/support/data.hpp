#pragma once

#include <algorithm>
#include <cmath>
#include <random>
#include <span>
#include <vector>

namespace gpuconv::test {

inline std::vector<float> randomFloats(std::size_t count, unsigned seed) {
    std::mt19937 random(seed);
    std::vector<float> values(count);
    std::ranges::generate(values, [&] { return std::uniform_real_distribution<float>(-1, 1)(random); });
    return values;
}

/// The RMS of the difference over the RMS of `expected`. It is NaN, and so passes no check, if the sizes
/// differ.
inline double relativeDistance(std::span<const float> actual, std::span<const float> expected) {
    double difference = actual.size() == expected.size() ? 0 : NAN;
    double size = 0;
    for (std::size_t i = 0; i < std::min(actual.size(), expected.size()); ++i) {
        difference += std::pow(double{actual[i]} - expected[i], 2);
        size += std::pow(double{expected[i]}, 2);
    }
    return std::sqrt(difference / size);
}

} // namespace gpuconv::test
