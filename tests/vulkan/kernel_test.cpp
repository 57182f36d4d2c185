#include "backend/vulkan/device.hpp"
#include "ir/arithmetic.hpp"
#include "ir/printer.hpp"
#include "runtime/handles.hpp"
#include "support/data.hpp"
#include "support/fixtures.hpp"
#include "support/test_device.hpp"

#include <gpuconv/buffer.hpp>

#include <numeric>

namespace gpuconv::test {
namespace {

/// A kernel under construction, which runs on the test device.
struct Sketch {
    Sketch(int threads, std::int64_t groupCount)
        : builder("sketch", threads, groupCount), groups(groupCount) {}

    int array(const ConstView& view) {
        bindings.push_back(bindingOf(view));
        return builder.addBuffer({.name = fmt::format("array{}", bindings.size())});
    }

    ir::Value load(int buffer, ir::Value index) { return builder.load(buffer, index).front(); }

    void store(int buffer, ir::Value index, ir::Value value) {
        builder.store(buffer, index, std::array{value}, builder.boolean(true));
    }

    /// The kernel is destroyed while it is in flight.
    void run(std::span<const std::int64_t> scalars = {}) {
        const auto kernel = std::make_shared<ir::Kernel>(std::move(builder).finish(1));
        const backend::KernelSource source{kernel->name, ir::print(*kernel, Dialect::Vulkan), kernel->threads,
                                           kernel->sharedBytes(), kernel};
        backend::Device& device = backendOf(testDevice());
        const auto loaded = device.load(source, device.compile(source));
        device.queue().enqueue(std::array{backend::Launch{loaded.get(), groups, bindings, scalars}});
    }

    ir::Builder builder;
    std::int64_t groups;
    std::vector<backend::Binding> bindings;
};

Buffer onDevice(const std::vector<float>& values) {
    return {testDevice(), values};
}

} // namespace

TEST_CASE("Every work-group of a grid beyond 65535 runs once", "[kernels]") {
    constexpr int groups = 2 * 65535 + 3;
    std::vector<float> values(groups);
    std::iota(values.begin(), values.end(), 1.0F);
    const Buffer buffer = onDevice(values);

    Sketch sketch(1, groups);
    const int array = sketch.array(buffer);
    const ir::Value value = sketch.load(array, sketch.builder.groupIndex());
    sketch.store(array, sketch.builder.groupIndex(), value + value);
    sketch.run();

    std::ranges::for_each(values, [](float& each) { each *= 2; });
    CHECK(relativeDistance(buffer.read<float>(), values) == 0);
}

TEST_CASE("32 arrays at odd offsets, and 16 numbers of both widths, reach a kernel", "[kernels]") {
    constexpr int sources = 31;
    constexpr std::int64_t far = std::int64_t{1} << 40;
    std::vector<float> ramp(4000);
    std::iota(ramp.begin(), ramp.end(), 0.0F);
    const Buffer input = onDevice(ramp);
    const Buffer output = onDevice(std::vector<float>(1 + sources));

    // Pick k is k + 1. Every eighth is hidden in the high half of a wide number.
    Sketch sketch(1, 1);
    std::vector<ir::Value> picks;
    std::vector<std::int64_t> scalars;
    for (std::int64_t k = 0; k < 16; ++k) {
        const bool isWide = k % 8 == 1;
        const ir::Range range = isWide ? ir::Range{0, 100.0 * far} : ir::Range{-9, 9};
        const ir::Value number = sketch.builder.addArgument(fmt::format("number{}", k), range);
        picks.push_back(isWide ? number / far : number + 9);
        scalars.push_back(isWide ? (k + 1) * far + 5 : k - 8);
    }

    const int sink = sketch.array(output.subview(1));
    std::vector<float> expected{0};
    for (int i = 0; i < sources; ++i) {
        const ir::Value value = sketch.load(sketch.array(input.subview(101 * i)), picks[i % 16]);
        sketch.store(sink, sketch.builder.integer(i), value);
        expected.push_back(ramp[101 * i + i % 16 + 1]);
    }
    sketch.run(scalars);
    CHECK(output.read<float>() == expected);
}

TEST_CASE("Real arithmetic is not reassociated across a settled value", "[kernels]") {
    const Buffer buffer = onDevice({1e8F, 1, 7});
    Sketch sketch(1, 1);
    const int array = sketch.array(buffer);
    const ir::Value large = sketch.load(array, sketch.builder.integer(0));
    const ir::Value small = sketch.load(array, sketch.builder.integer(1));
    sketch.store(array, sketch.builder.integer(2), settled(large + small) - large);
    sketch.run();
    CHECK(buffer.read<float>().back() == 0);
}

TEST_CASE("A kernel asks to keep NaNs and infinities where the device offers that", "[kernels]") {
    ir::Builder builder("sketch", 1, 1);
    const auto kernel = std::make_shared<ir::Kernel>(std::move(builder).finish(1));
    auto& device = dynamic_cast<backend::vulkan::VulkanDevice&>(backendOf(testDevice()));
    const backend::Binary binary =
        device.compile({kernel->name, ir::print(*kernel, Dialect::Vulkan), 1, 0, kernel});

    // The last two words of "OpExecutionMode %main SignedZeroInfNanPreserve 32".
    constexpr std::array<std::uint32_t, 2> words{4461, 32};
    const bool isDeclared = binary.find(std::string_view(reinterpret_cast<const char*>(words.data()),
                                                         sizeof words)) != std::string::npos;
    CHECK(isDeclared ==
          (device.context()->physical.floatControls.shaderSignedZeroInfNanPreserveFloat32 != VK_FALSE));
}

TEST_CASE("A barrier orders the accesses to an array too", "[kernels]") {
    constexpr int threads = 128;
    std::vector<float> values = randomFloats(3 * threads, 1);
    const Buffer buffer = onDevice(values);

    Sketch sketch(threads, 1);
    const int array = sketch.array(buffer);
    const ir::Value thread = sketch.builder.threadIndex();
    sketch.store(array, thread + threads, sketch.load(array, thread));
    sketch.builder.barrier();
    sketch.store(array, thread + 2 * threads, sketch.load(array, -thread + (2 * threads - 1)));
    sketch.run();

    std::copy_n(values.begin(), threads, &values[threads]);
    std::reverse_copy(values.begin(), values.begin() + threads, &values[2 * threads]);
    CHECK(buffer.read<float>() == values);
}

TEST_CASE("A long loop is right or refused", "[kernels]") {
    const int turns = GENERATE(65533, 65534, 70000);
    const Buffer buffer = onDevice({1});
    Sketch sketch(1, 1);
    ir::Builder& builder = sketch.builder;
    const int array = sketch.array(buffer);
    const ir::Value one = sketch.load(array, builder.integer(0));
    const ir::Value sum = builder.variable(one);
    builder.repeat(turns, [&](ir::Value) { builder.assign(sum, builder.read(sum) + one); });
    sketch.store(array, builder.integer(0), builder.read(sum));

    if (turns > 65533 && testDevice().info().name.starts_with("llvmpipe")) {
        checkFails([&] { sketch.run(); }, ErrorCode::Unsupported, "65535 turns");
    } else {
        sketch.run();
        CHECK(buffer.read<float>().front() == turns + 1);
    }
}

TEST_CASE("A copy may be longer than the staging memory", "[kernels]") {
    std::vector<float> values(5'000'001);
    std::iota(values.begin(), values.end(), 0.0F);
    CHECK(relativeDistance(onDevice(values).read<float>(), values) == 0);
}

} // namespace gpuconv::test
