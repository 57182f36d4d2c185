// One signal, two kernels, one call: split a periodic signal into its slow and its fast part.

#include <gpuconv/gpuconv.hpp>

#include <cmath>
#include <iostream>
#include <numbers>
#include <vector>

namespace gc = gpuconv;

namespace {

constexpr int length = 16384;

float wave(int cycles, int i) {
    return static_cast<float>(std::cos(2 * std::numbers::pi * cycles * i / length));
}

} // namespace

int main() try {
    constexpr int slow = 3;
    constexpr int fast = 1000;

    // Over a whole period, a cosine times 2 / N passes its own frequency and no other.
    std::vector<float> signal(length);
    std::vector<float> kernels(2 * length);
    for (int i = 0; i < length; ++i) {
        signal[i] = wave(slow, i) + wave(fast, i);
        kernels[i] = wave(slow, i);
        kernels[length + i] = wave(fast, i);
    }

    // Only the last axis is convolved. Along the first, the one signal is broadcast over both kernels.
    gc::Convolution conv(gc::Device::open(), gc::ConvolutionSpec(gc::Type::Float32, {length}, {2, length})
                                                 .axes({-1})
                                                 .mode(gc::Mode::Circular)
                                                 .scale(2.0 / length));
    std::vector<float> parts(2 * length);
    conv.setKernel(kernels).apply(signal, parts);

    bool right = true;
    for (int i = 0; i < length; ++i) {
        right = right && std::abs(parts[i] - wave(slow, i)) < 1e-5;
        right = right && std::abs(parts[length + i] - wave(fast, i)) < 1e-5;
    }
    std::cout << conv.info().describe() << '\n' << (right ? "right" : "WRONG") << '\n';
    return right ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
