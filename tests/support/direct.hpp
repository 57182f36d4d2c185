#pragma once

#include <gpuconv/convolution_spec.hpp>

#include <complex>
#include <numbers>
#include <span>
#include <vector>

namespace gpuconv::test {

/// One-dimensional references, straight from the definitions.

inline float sampleAt(std::span<const float> x, std::int64_t t, Boundary boundary) {
    const std::int64_t n = std::ssize(x);
    while (t < 0 || t >= n) {
        switch (boundary) {
            case Boundary::Wrap: t += t < 0 ? n : -n; break;
            case Boundary::Nearest: t = t < 0 ? 0 : n - 1; break;
            case Boundary::Reflect: t = t < 0 ? -1 - t : 2 * n - 1 - t; break;
            case Boundary::Mirror: t = n == 1 ? 0 : t < 0 ? -t : 2 * n - 2 - t; break;
            default: return 0;
        }
    }
    return x[t];
}

inline std::vector<float> directSum(std::span<const float> x, std::span<const float> h, Mode mode,
                                    Boundary boundary = Boundary::Zero) {
    const std::int64_t n = std::ssize(x);
    const std::int64_t k = std::ssize(h);
    const std::int64_t origin = mode == Mode::Same    ? (k - 1) / 2
                                : mode == Mode::Valid ? std::min(n, k) - 1
                                                      : 0;
    std::vector<float> y(mode == Mode::Full ? n + k - 1 : mode == Mode::Valid ? std::abs(n - k) + 1 : n);
    for (std::int64_t i = 0; i < std::ssize(y); ++i) {
        double sum = 0;
        for (std::int64_t j = 0; j < k; ++j) {
            sum += double{h[j]} * sampleAt(x, i + origin - j, boundary);
        }
        y[i] = static_cast<float>(sum);
    }
    return y;
}

/// The first `bins` bins of the transform of length `n` of real samples, as pairs of floats.
inline std::vector<float> directSpectrum(std::span<const float> x, std::int64_t n, std::int64_t bins) {
    std::vector<float> parts;
    for (std::int64_t k = 0; k < bins; ++k) {
        std::complex<double> sum;
        for (std::int64_t t = 0; t < std::ssize(x); ++t) {
            sum += double{x[t]} * std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(k * t % n) /
                                                      static_cast<double>(n));
        }
        parts.insert(parts.end(), {static_cast<float>(sum.real()), static_cast<float>(sum.imag())});
    }
    return parts;
}

inline void append(std::vector<float>& all, std::span<const float> more) {
    all.insert(all.end(), more.begin(), more.end());
}

} // namespace gpuconv::test
