#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/test_device.hpp"

#include <gpuconv/gpuconv.hpp>

namespace gpuconv::test {

TEST_CASE("Rows of bytes beyond 2^31 elements are right, with their indices", "[.huge][bytes]") {
    constexpr std::int64_t rows = 560000;
    constexpr std::int64_t n = 4096;
    const DeviceInfo& info = testDevice().info();
    if (info.kind != DeviceKind::Gpu || info.limits.allocationBytes < rows * n ||
        info.limits.memoryBytes < 2 * rows * n) {
        skipEverything("this test needs a GPU with 5 GB, and 2.3 GB in one buffer");
    }
    std::vector<std::int8_t> signal(rows + n);
    std::ranges::transform(randomFloats(signal.size(), 1), signal.begin(),
                           [](float x) { return static_cast<std::int8_t>(50 * x); });
    const auto delay = [&](std::int64_t items) {
        return ConvolutionSpec(Type::Int8, {items, n})
            .axes({1})
            .mode(Mode::Circular)
            .onSpectrum(ops::shift(1, 1));
    };

    // Row r of the input is the signal from sample r on. It is delayed twice, the second time in place.
    Buffer huge(testDevice(), Type::Int8, rows * n);
    const auto addPlace = [&](const Sample& s) { return s.value() + (s.index(0) * n + s.index(1)) % 61; };
    Convolution(testDevice(), delay(rows).inputStrides({1, 1})).apply(signal, huge);
    Convolution(testDevice(), delay(rows).onStore(addPlace).inPlace()).apply(huge, huge);

    Convolution copy(testDevice(), ConvolutionSpec(Type::Int8, {n}, {1}));
    copy.setKernel(std::vector<std::int8_t>{1});
    for (const std::int64_t row : {std::int64_t{0}, rows / 2, (std::int64_t{1} << 31) / n, rows - 1}) {
        std::vector<std::int8_t> expected(n);
        for (std::int64_t i = 0; i < n; ++i) {
            expected[i] = static_cast<std::int8_t>(signal[row + (i + n - 2) % n] + (row * n + i) % 61);
        }
        std::vector<std::int8_t> actual(n);
        copy.apply(huge.subview(row * n, n), actual);
        CHECK((actual == expected));
    }
}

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
