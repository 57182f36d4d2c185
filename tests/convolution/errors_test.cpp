#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/refusals.hpp"
#include "support/test_device.hpp"

#include <gpuconv/gpuconv.hpp>
#include <gpuconv/interop/cuda.hpp>

#include <limits>

namespace gpuconv::test {
namespace {

void checkRefusedAs(const ConvolutionSpec& spec, ErrorCode code, const std::string& words) {
    checkRefused(spec, words, code);
}

} // namespace

TEST_CASE("A spec that makes no sense is refused, with its cause", "[errors]") {
    checkRefusedAs(floats({}, {3}), invalid, "the input has rank 0");
    checkRefusedAs(floats({4, 0}, {3}), invalid, "the input has shape [4, 0]");
    checkRefusedAs(floats({4}, {-3}), invalid, "the kernel has shape [-3]");
    checkRefusedAs(floats({4, 8}, {3, 2}).axes({1}), invalid, "its extents 4 and 3 must be equal");
    checkRefusedAs(floats({4, 8}, {2}).axes({2}), invalid, "axis 2 does not exist");
    checkRefusedAs(floats({4, 8}, {2}).axes({-3}), invalid, "axis -3 does not exist");
    checkRefusedAs(floats({4, 8}, {2}).axes({1, -1}), invalid, "name axis 1 twice");
    checkRefusedAs(floats({4, 8}, {2}).axes({}), invalid, "at least one axis");
    checkRefusedAs(floats({4, 8}, {5, 2}).mode(Mode::Valid), invalid, "the larger on every convolved axis");
    checkRefusedAs(floats({4, 8}, {2}).inputStrides({1}), invalid, "one stride for each axis");
    checkRefusedAs(floats({4, 8}, {2}).outputStrides({8, 1}), invalid, "in one place");
    checkRefusedAs(floats({4, 8}, {2}).outputStrides({0, 1}), invalid, "in one place");
    checkRefusedAs(floats({8}, {2}).kernelType(Type::ComplexFloat32).outputType(Type::Float32), invalid,
                   "a complex result");
    checkRefusedAs(floats({8}, {2}).scale(NAN), invalid, "the scale is nan");
    checkRefusedAs(floats({8}, {2}).scale(1e300), invalid, "the scale is 1e+300");
}

TEST_CASE("In-place use needs equal layouts", "[errors]") {
    checkRefusedAs(floats({8}, {2}).inPlace(), invalid, "of shape [9]");
    checkRefusedAs(floats({8}, {2}).mode(Mode::Same).outputType(Type::Float64).inPlace(), invalid,
                   "the output float64");
    checkRefusedAs(floats({8}, {2}).mode(Mode::Same).outputStrides({2}).inPlace(), invalid, "strides [1]");
    checkRefusedAs(floats({8}, {3, 2}).mode(Mode::Same).axes({-1}).inPlace(), invalid, "of shape [3, 8]");
}

TEST_CASE("A request past a limit is refused, with the numbers", "[errors]") {
    constexpr ErrorCode limit = ErrorCode::LimitExceeded;
    constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();
    checkRefusedAs(floats(Shape(9, 2), {2}), limit, "rank 9");
    checkRefusedAs(floats({largest, largest}, {2}), limit, "at most 17592186044416 elements");
    checkRefusedAs(floats({3}, {2}).inputStrides({largest}), limit, "too large");
    checkRefusedAs(floats({3}, {2}).inputStrides({-largest - 1}), limit, "too large");
    checkRefusedAs(floats({1 << 30, 1}, {1, 1 << 30}), limit, "too large");
    checkRefusedAs(floats({(std::int64_t{1} << 43) - 1}, {std::int64_t{1} << 42}).mode(Mode::Circular), limit,
                   "even for its smallest piece");

    const Device small = testDevice().withLimits("memory=4096");
    checkFails([&] { const Convolution convolution(small, floats({4000}, {900})); }, limit,
               "the device has 4096");
    checkFails([&] { const Buffer buffer(small, Type::Float64, 513); }, limit, "allows 4096 bytes");
    checkFails([&] { const Buffer buffer(small, Type::Float64, largest); }, limit, "allows 4096 bytes");
}

TEST_CASE("A call with the wrong views launches nothing", "[errors]") {
    const Device& device = testDevice();
    const std::vector<float> before = randomFloats(20, 1);
    Buffer data(device, before);
    Convolution convolution(device, floats({8}, {3}).mode(Mode::Same));

    checkFails([&] { convolution.apply(before, data); }, ErrorCode::InvalidState, "call setKernel first");
    checkFails([&] { convolution.setKernel(std::vector<float>(2)); }, invalid, "the kernel has 2 elements");
    convolution.setKernel(randomFloats(3, 2));

    checkFails([&] { convolution.apply(std::vector<double>(8), data); }, invalid, "the input is float64");
    checkFails([&] { convolution.apply(before, data.subview(13)); }, invalid, "the output has 7 elements");
    checkFails([&] { convolution.apply(data, data); }, invalid, "inPlace()");
    checkFails([&] { convolution.apply(data.subview(7), data); }, invalid, "share elements");
    CHECK(data.read<float>() == before);

    std::vector<float> host = before;
    checkFails([&] { convolution.apply(host, View(host).subview(7)); }, invalid, "share elements");
    Convolution inPlace(device, floats({8}, {3}).mode(Mode::Same).inPlace());
    checkFails([&] { inPlace.setKernel(randomFloats(3, 2)).apply(host, View(host).subview(1)); }, invalid,
               "share elements");
    CHECK(host == before);

    convolution.apply(data, data.subview(8));
    CHECK(data.read<float>() != before);
}

TEST_CASE("Buffers and views check their sizes", "[errors]") {
    Buffer buffer(testDevice(), Type::Float32, 4);
    checkFails([&] { const Buffer negative(testDevice(), Type::Float32, -1); }, invalid, "-1");
    checkFails([&] { buffer.write(std::vector<float>(5)); }, invalid, "5 float32 elements");
    checkFails([&] { buffer.read<double>(); }, invalid, "float64");
    checkFails([&] { buffer.write(buffer); }, invalid, "device memory");
    checkFails([&] { buffer.subview(5); }, invalid, "offset 5");
    checkFails([&] { buffer.subview(2, 3); }, invalid, "3 elements at offset 2");
    checkFails([&] { buffer.subview(-1, 1); }, invalid, "offset -1");
    checkFails([&] { const ConstView view(nullptr, Type::Float32, 1); }, invalid, "null");
    CHECK(Buffer(testDevice(), Type::Float32, 0).read<float>().empty());
}

TEST_CASE("Memory serves only the plans of its own device", "[errors]") {
    const Device reference = Device::open("reference");
    Convolution convolution(testDevice(), floats({8}, {3}));
    const Buffer taps(reference, randomFloats(3, 1));
    const std::optional<Error> error = errorOf([&] { convolution.setKernel(taps); });
    CHECK(error.has_value() == (testDevice().info().id != reference.info().id));

    float number = 0;
    checkFails([&] { cuda::view(reference, &number, Type::Float32, 1); }, invalid, "needs a cuda device");
}

TEST_CASE("Names of devices, targets and limits are checked", "[errors]") {
    checkFails([] { Device::open("metal"); }, invalid, "cuda, hip, vulkan, opencl, reference");
    checkFails([] { Device::open("reference:1"); }, ErrorCode::DeviceUnavailable, "has reference:0");
    checkFails([] { planFor("sm_1", floats({8}, {3})); }, invalid, "sm_90");
    for (const char* limits :
         {"shared", "speed=3", "shared=16k", "threads=0", "shared=-1", "shared=99999999999999999999"}) {
        checkFails([&] { testDevice().withLimits(limits); }, invalid, limits);
    }

    const DeviceLimits limits = testDevice().withLimits(" shared = 100, threads=1000000,").info().limits;
    CHECK(limits.sharedBytes == 100);
    CHECK(limits.threads == testDevice().info().limits.threads);
}

} // namespace gpuconv::test
