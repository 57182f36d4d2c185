// Plan a convolution once, give it a kernel, and apply it.

#include <gpuconv/gpuconv.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <vector>

namespace gc = gpuconv;

int main() try {
    const std::vector<float> signal{1, 2, 3, 4, 5};
    const std::vector<float> kernel{1, 10, 100};
    std::vector<float> result(7);

    const gc::Device device = gc::Device::open();
    gc::Convolution conv(device, gc::ConvolutionSpec(gc::Type::Float32, {5}, {3}));
    conv.setKernel(kernel).apply(signal, result);

    std::cout << "On " << device.info().name << ":";
    for (const float value : result) {
        std::cout << ' ' << value;
    }
    std::cout << '\n';

    // With these taps, the digits of each output are the samples that went into it.
    const std::vector<float> expected{1, 12, 123, 234, 345, 450, 500};
    const auto isClose = [](float a, float b) { return std::abs(a - b) < 1e-3; };
    return std::equal(result.begin(), result.end(), expected.begin(), isClose) ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
