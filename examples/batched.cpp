// Batches of signals, images and volumes. The kernel's axes are convolved; any axes before them are the
// batch.

#include <gpuconv/gpuconv.hpp>

#include <cmath>
#include <functional>
#include <iostream>
#include <numeric>
#include <vector>

namespace gc = gpuconv;

namespace {

std::int64_t elements(const gc::Shape& shape) {
    return std::reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
}

/// Takes the mean over a moving box. Item b of the batch is b everywhere, and so must its mean be.
bool smooth(const gc::Device& device, const gc::Shape& shape, const gc::Shape& box) {
    const std::int64_t batch = shape.front();
    std::vector<float> items;
    for (std::int64_t item = 0; item < batch; ++item) {
        items.insert(items.end(), elements(shape) / batch, static_cast<float>(item));
    }

    const auto spec = gc::ConvolutionSpec(gc::Type::Float32, shape, box)
                          .mode(gc::Mode::Valid)
                          .scale(1.0 / static_cast<double>(elements(box)));
    gc::Convolution conv(device, spec);
    conv.setKernel(std::vector<float>(elements(box), 1));

    // With both arrays on the device, apply only enqueues, and read waits for it.
    const gc::Buffer input(device, items);
    gc::Buffer output(device, gc::Type::Float32, elements(spec.outputShape()));
    conv.apply(input, output);
    const std::vector<float> means = output.read<float>();

    bool right = true;
    for (std::int64_t i = 0; i < output.size(); ++i) {
        const std::int64_t item = i / (output.size() / batch);
        right = right && std::abs(means[i] - static_cast<float>(item)) < 1e-4;
    }
    std::cout << box.size() << "D, batch " << batch << ", launches " << conv.info().launches() << ": "
              << (right ? "right" : "WRONG") << '\n';
    return right;
}

} // namespace

int main() try {
    const gc::Device device = gc::Device::open();

    const bool signals = smooth(device, {16, 1000}, {25});
    const bool images = smooth(device, {4, 90, 120}, {7, 9});
    const bool volumes = smooth(device, {3, 20, 28, 30}, {5, 5, 3});
    return signals && images && volumes ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
