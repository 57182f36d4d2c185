#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/fixtures.hpp"
#include "support/test_device.hpp"

#include <gpuconv/gpuconv.hpp>

#include <limits>
#include <locale>

namespace gpuconv::test {
namespace {

using Floats = std::vector<float>;

Floats applied(const Convolution& convolution, const Floats& input, std::size_t outputs) {
    Floats output(outputs);
    convolution.apply(input, output);
    return output;
}

struct DecimalComma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
};

} // namespace

TEST_CASE("A NaN or a huge batch item leaves the others' bits alone", "[promises]") {
    constexpr std::int64_t n = 120;
    const Device device = testDevice().withLimits(GENERATE("", "shared=256,registers=48"));
    const auto [mode, method] =
        GENERATE(std::pair(Mode::Same, Method::Fft), std::pair(Mode::Circular, Method::Fft),
                 std::pair(Mode::Same, Method::OverlapSave));
    Convolution convolution(device, ConvolutionSpec(Type::Float32, {5, n}, {9}).mode(mode).method(method));
    convolution.setKernel(randomFloats(9, 1));

    Floats input = randomFloats(5 * n, 2);
    const Floats clean = applied(convolution, input, 5 * n);
    for (const float poison : {std::numeric_limits<float>::quiet_NaN(), 1e30F}) {
        std::fill_n(input.begin() + 2 * n, n, poison);
        Floats output = applied(convolution, input, 5 * n);
        CHECK(output != clean);
        std::copy_n(clean.begin() + 2 * n, n, output.begin() + 2 * n);
        CHECK(output == clean);
    }
}

TEST_CASE("A plan keeps nothing from earlier kernels, inputs or buffers", "[promises]") {
    const Device device = testDevice().withLimits("shared=512");
    const auto spec = ConvolutionSpec(Type::Float32, {3, 300}, {41}).mode(Mode::Same).method(Method::Fft);
    const Floats input = randomFloats(900, 1);
    const Floats kernel = randomFloats(41, 2);

    Convolution used(device, spec);
    applied(used.setKernel(Floats(41, NAN)), Floats(900, NAN), 900);
    {
        Buffer taps(device, kernel);
        used.setKernel(taps);
        taps.write(Floats(41, NAN));
    }
    CHECK(applied(used, input, 900) == applied(Convolution(device, spec).setKernel(kernel), input, 900));
}

TEST_CASE("A plan and its operands may go while their work is in flight", "[promises]") {
    const auto spec = ConvolutionSpec(Type::Float32, {3, 300}, {41}).mode(Mode::Same).method(Method::Fft);
    const Floats input = randomFloats(900, 1);
    const Floats kernel = randomFloats(41, 2);
    const Device device = testDevice().withLimits("shared=512");

    Buffer output(device, Type::Float32, 900);
    Convolution(device, spec).setKernel(Buffer(device, kernel)).apply(Buffer(device, input), output);
    CHECK(output.read<float>() == applied(Convolution(device, spec).setKernel(kernel), input, 900));
}

TEST_CASE("Interleaved views of one buffer may be input and output", "[promises]") {
    const Floats frames = randomFloats(200, 1);
    const Floats kernel = randomFloats(7, 2);
    const auto spec =
        ConvolutionSpec(Type::Float32, {100}, {7}).mode(Mode::Same).inputStrides({2}).outputStrides({2});
    Convolution convolution(testDevice(), spec);
    convolution.setKernel(kernel);

    Floats expected = frames;
    convolution.apply(frames, View(expected).subview(1));
    CHECK(expected != frames);

    Buffer buffer(testDevice(), frames);
    convolution.apply(buffer, buffer.subview(1));
    CHECK(buffer.read<float>() == expected);
}

TEST_CASE("An in-place plan also runs out of place", "[promises]") {
    const Device device = testDevice().withLimits("shared=512");
    Convolution convolution(device,
                            ConvolutionSpec(Type::Float32, {256}, {256}).mode(Mode::Circular).inPlace());
    convolution.setKernel(randomFloats(256, 1));

    const Floats input = randomFloats(256, 2);
    Buffer buffer(device, input);
    convolution.apply(buffer, buffer);
    CHECK(buffer.read<float>() == applied(convolution, input, 256));
}

TEST_CASE("Threads may plan the same thing at once, and share a plan", "[promises][threads]") {
    const Device device = testDevice().withLimits("shared=1024");
    const auto spec = ConvolutionSpec(Type::Float32, {777}, {55}).mode(Mode::Causal).method(Method::Fft);
    const Floats kernel = randomFloats(55, 1);

    const std::vector<Floats> alone = onThreads(5, [&](int thread) {
        return applied(Convolution(device, spec).setKernel(kernel), randomFloats(777, thread), 777);
    });
    Convolution shared(device, spec);
    shared.setKernel(kernel);
    CHECK(onThreads(5, [&](int thread) { return applied(shared, randomFloats(777, thread), 777); }) == alone);
    CHECK(alone[0] != alone[1]);
}

TEST_CASE("One-call convolutions do not mix up cached plans or kernels", "[promises][threads]") {
    testDevice();
    const std::vector<int> wrong = onThreads(3, [](int thread) {
        int count = 0;
        for (int call = 0; call < 40; ++call) {
            const Floats x = randomFloats(2 + call % 20, call); // More shapes than the cache holds.
            const auto gain = static_cast<float>(1 + thread + call);
            Floats expected(x.size() + 1);
            std::ranges::transform(x, expected.begin() + 1, [&](float sample) { return gain * sample; });
            count += relativeDistance(convolve(x, Floats{0, gain}), expected) < 1e-6 ? 0 : 1;
        }
        return count;
    });
    releaseCachedPlans();
    CHECK(wrong == std::vector<int>(3, 0));
}

TEST_CASE("Generated source does not depend on the locale", "[promises]") {
    const auto spec = ConvolutionSpec(Type::Float32, {100000}, {100}).scale(0.37);
    const std::string plain = planFor("opencl", spec).source();
    const std::locale before = std::locale::global(std::locale(std::locale(), new DecimalComma));
    const std::string localised = planFor("opencl", spec).source();
    std::locale::global(before);
    CHECK(localised == plain);
}

} // namespace gpuconv::test
