// Plain transforms, complex and real, with the conventions of numpy.fft.

#include <gpuconv/gpuconv.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <iostream>
#include <numbers>
#include <string_view>
#include <vector>

namespace gc = gpuconv;

namespace {

using Complex = std::complex<float>;

constexpr int n = 120;

Complex wave(int cycles, int i) {
    return Complex(std::polar(1.0, 2 * std::numbers::pi * cycles * i / n));
}

bool report(std::string_view what, const auto& found, const auto& known) {
    const bool right =
        std::ranges::equal(found, known, [](auto a, auto b) { return std::abs(a - b) < 1e-4; });
    std::cout << what << (right ? ": right\n" : ": WRONG\n");
    return right;
}

/// A wave of k cycles is n times its amplitude in bin k. Negative frequencies count from the end.
bool complexTransform(const gc::Device& device) {
    std::vector<Complex> samples(n);
    for (int i = 0; i < n; ++i) {
        samples[i] = wave(7, i) + Complex(0, 0.5) * wave(-20, i);
    }

    std::vector<Complex> bins(n);
    gc::Fft(device, gc::FftSpec(gc::Type::ComplexFloat32, {n})).apply(samples, bins);

    std::vector<Complex> known(n);
    known[7] = n;
    known[n - 20] = Complex(0, n / 2.0);
    return report("Two complex waves", bins, known);
}

/// Real samples have n / 2 + 1 bins, and a cosine is n / 2 in one of them.
bool realTransforms(const gc::Device& device) {
    constexpr int rows = 4;
    constexpr int half = n / 2 + 1;
    std::vector<float> samples(rows * n);
    std::vector<Complex> known(rows * half);
    for (int row = 0; row < rows; ++row) {
        const int cycles = 10 * row + 1;
        for (int i = 0; i < n; ++i) {
            samples[row * n + i] = wave(cycles, i).real();
        }
        known[row * half + cycles] = n / 2.0;
    }

    // In both directions, the spec has the type and the shape of the samples.
    const auto spec = gc::FftSpec(gc::Type::Float32, {rows, n}).axes({-1});
    gc::Buffer bins(device, spec.outputType(), rows * half);
    std::vector<float> back(rows * n);
    gc::Fft(device, spec).apply(samples, bins);
    gc::Fft(device, gc::FftSpec(spec).inverse()).apply(bins, back);

    const bool forward = report("A batch of cosines", bins.read<Complex>(), known);
    return report("Their inverse", back, samples) && forward;
}

} // namespace

int main() try {
    const gc::Device device = gc::Device::open();

    const bool complex = complexTransform(device);
    const bool real = realTransforms(device);
    return complex && real ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
