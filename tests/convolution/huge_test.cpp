#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/test_device.hpp"

#include <gpuconv/gpuconv.hpp>

namespace gpuconv::test {

TEST_CASE("Rows beyond 2^31 elements are as when run alone", "[.huge]") {
    constexpr std::int64_t rows = 560000;
    constexpr std::int64_t n = 4096;
    if (testDevice().info().kind != DeviceKind::Gpu ||
        testDevice().info().limits.allocationBytes < 5 * rows * n ||
        testDevice().info().limits.memoryBytes < 14 * rows * n) {
        skipEverything("this test needs a GPU with 32 GB, and 12 GB in one buffer");
    }
    const Device device = testDevice().withLimits(GENERATE("", "shared=4096"));
    const auto circular = [&](Shape shape) {
        return ConvolutionSpec(Type::Float32, std::move(shape), {n}).mode(Mode::Circular);
    };
    const std::vector<float> kernel = randomFloats(n, 1);
    const std::vector<float> signal = randomFloats(rows + n, 2);

    // Row r of the input is the signal from sample r on. It is convolved twice, the second time in place.
    Buffer huge(device, Type::Float32, rows * n);
    Convolution(device, circular({rows, n}).inputStrides({1, 1})).setKernel(kernel).apply(signal, huge);
    Convolution(device, circular({rows, n}).inPlace()).setKernel(kernel).apply(huge, huge);

    Convolution alone(device, circular({n}).inPlace());
    Convolution copy(device, ConvolutionSpec(Type::Float32, {n}, {1}));
    alone.setKernel(kernel);
    copy.setKernel(std::vector<float>{1});
    for (const std::int64_t row : {std::int64_t{0}, rows / 2, (std::int64_t{1} << 31) / n, rows - 1}) {
        std::vector<float> expected(n);
        std::vector<float> actual(n);
        alone.apply(ConstView(signal).subview(row), expected);
        alone.apply(expected, expected);
        copy.apply(huge.subview(row * n), actual);
        CHECK(relativeDistance(actual, expected) < 2e-6);
    }
}

} // namespace gpuconv::test
