#include "application.hpp"
#include "spy.hpp"
#include "support/data.hpp"
#include "support/fixtures.hpp"

#include <gpuconv/gpuconv.hpp>

namespace gpuconv::test {
namespace {

using vulkan::Feature;

constexpr int n = 64;
constexpr double bound = 1e-6;

/// Under these, `n` samples take three launches and a workspace.
constexpr const char* tinyLimits = "shared=0,registers=48";

ConvolutionSpec circular(Shape shape = {n}, std::int64_t length = n) {
    return ConvolutionSpec(Type::Float32, std::move(shape), {length}).mode(Mode::Circular);
}

/// By the defining sum, row by row.
std::vector<float> convolved(std::span<const float> rows, std::span<const float> taps) {
    std::vector<float> result(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const std::size_t column = i % taps.size();
        double sum = 0;
        for (std::size_t j = 0; j < taps.size(); ++j) {
            sum += double{taps[j]} * rows[i - column + (column + taps.size() - j) % taps.size()];
        }
        result[i] = static_cast<float>(sum);
    }
    return result;
}

} // namespace

TEST_CASE("A plan runs on the caller's buffers, queues and command buffers", "[interop]") {
    Application app;
    Spy spy;
    const Device device = spy.device(app.handles).withLimits(tinyLimits);
    const std::vector<float> taps = randomFloats(n, 1);
    auto plan = std::make_unique<Convolution>(device, circular());
    plan->setKernel(taps);
    REQUIRE(plan->info().launches() == 3);
    REQUIRE(plan->info().workspaceBytes() > 0);

    const auto input = app.array(randomFloats(n, 2));
    const auto output = app.array(std::vector<float>(n));

    {
        INFO("odd offsets within one buffer, with the workspace there too, on a second queue");
        const std::int64_t workspace = plan->info().workspaceBytes() / 4;
        std::vector<float> expected = randomFloats(3 * n + 12 + workspace, 3);
        const auto all = app.array(expected);
        plan->apply(all.view(device, 3), all.view(device, n + 1).subview(6),
                    ApplyOptions()
                        .stream(vulkan::stream(device, app.lastQueue))
                        .workspace(all.view(device, 3 * n + 4)));
        app.finish(app.lastQueue);

        const std::span<const float> result = all.values.subspan(n + 7, n);
        CHECK(relativeDistance(result, convolved(all.values.subspan(3, n), taps)) < bound);
        std::ranges::copy(result, &expected[n + 7]);
        std::ranges::copy(all.values.subspan(3 * n + 4, workspace), &expected[3 * n + 4]);
        CHECK(std::ranges::equal(all.values, expected));

        checkFails([&] { plan->apply(all.view(device, 3), all.view(device, 9)); }, ErrorCode::InvalidArgument,
                   "share elements");
    }

    // Drivers hand out the same values again, which a cache of descriptors would take for the old buffers.
    for (unsigned round = 0; round < 4; ++round) {
        INFO("a buffer in place of a destroyed one");
        const auto fresh = app.array(randomFloats(n + 100 * round, 10 + round));
        plan->apply(fresh.view(device), output.view(device));
        app.finish(app.handles.queue);
        CHECK(relativeDistance(output.values, convolved(fresh.values.first(n), taps)) < bound);
        app.destroy(fresh);
    }

    {
        INFO("the barriers around copies and between launches");
        std::vector<float> onHost = randomFloats(n, 4);
        std::vector<float> result(n);
        spy.commands.clear();
        plan->apply(onHost, result);
        CHECK(spy.commands == "AC"
                              "ADSDSD"
                              "ACH");
        CHECK(relativeDistance(result, convolved(onHost, taps)) < bound);
    }

    {
        INFO("host memory with a recording");
        const vulkan::Recording recording = vulkan::record(device, app.begin());
        const ApplyOptions options = ApplyOptions().stream(recording.stream());
        std::vector<float> onHost(n);
        checkFails([&] { plan->apply(onHost, output.view(device), options); }, ErrorCode::InvalidArgument,
                   "host memory");
        checkFails([&] { plan->apply(input.view(device), onHost, options); }, ErrorCode::InvalidArgument,
                   "host memory");
        checkFails([&] { recording.stream().synchronize(); }, ErrorCode::InvalidState,
                   "submit its command buffer");
    }

    INFO("two kernels and three runs in one command buffer, which runs twice");
    const auto first = app.array(taps);
    const auto second = app.array(randomFloats(n, 5));
    const auto other = app.array(randomFloats(n, 6));
    const auto otherOutput = app.array(std::vector<float>(n));
    const auto chained = app.array(std::vector<float>(n));

    VkCommandBuffer commands = app.begin();
    const vulkan::Recording recording = vulkan::record(device, commands);
    const ApplyOptions options = ApplyOptions().stream(recording.stream());
    spy.commands.clear();
    plan->setKernel(first.view(device), recording.stream());
    plan->apply(input.view(device), output.view(device), options);
    plan->apply(other.view(device), otherOutput.view(device), options);
    plan->setKernel(second.view(device), recording.stream());
    plan->apply(output.view(device), chained.view(device), options);
    Application::end(commands);
    CHECK(spy.commands == "ADSD"
                          "ADSDSD"
                          "ADSDSD"
                          "ADSD"
                          "ADSDSD");
    plan.reset();

    for (const unsigned seed : {7, 8}) {
        std::ranges::copy(randomFloats(n, seed), input.values.begin());
        Application::run(commands, app.handles.queue);
        CHECK(relativeDistance(output.values, convolved(input.values, taps)) < bound);
        CHECK(relativeDistance(otherOutput.values, convolved(other.values, taps)) < bound);
        CHECK(relativeDistance(chained.values, convolved(output.values, second.values)) < bound);
    }
}

TEST_CASE("Handles and views that make no sense are refused", "[interop]") {
    Application app;
    const Device device = vulkan::device(app.handles);
    VkBuffer buffer = app.array(std::vector<float>(1024)).buffer;
    const auto refused = [](const std::string& words, const std::function<void()>& call) {
        checkFails(call, ErrorCode::InvalidArgument, words);
    };

    vulkan::DeviceHandles wrong = app.handles;
    wrong.queueFamily = 99;
    refused("queue family is 99", [&] { vulkan::device(wrong); });
    refused("instance is VK_NULL_HANDLE", [] { vulkan::device({}); });
    refused("queue is VK_NULL_HANDLE", [&] { vulkan::stream(device, VK_NULL_HANDLE); });
    refused("command buffer is VK_NULL_HANDLE",
            [&] { std::ignore = vulkan::record(device, VK_NULL_HANDLE); });
    refused("buffer is VK_NULL_HANDLE", [&] { vulkan::view(device, {}, Type::Float32, 1); });
    refused("at offset -1", [&] { vulkan::view(device, {buffer, -1}, Type::Float32, 1); });
    refused("1000000 float32", [&] { vulkan::view(device, {buffer}, Type::Float32, 1000000); });
    refused("vulkan::device", [&] { vulkan::view(testDevice(), {buffer}, Type::Float32, 1); });
}

TEST_CASE("A feature that the caller did not enable is refused by name", "[interop]") {
    const Application app({Feature::BufferDeviceAddress});
    const Spy spy;
    const ConvolutionSpec sparse = circular({2, 2}, 2).inputStrides({spy.storageRange / 4, 1});
    const auto refused = [&](const vulkan::DeviceHandles& handles, const ConvolutionSpec& spec,
                             const char* name) {
        checkFails([&] { Convolution(spy.device(handles), spec); }, ErrorCode::Unsupported, name);
    };

    vulkan::DeviceHandles plain = app.handles;
    plain.features.clear();
    refused(plain, ConvolutionSpec(Type::Float64, {4}, {2}), "fp64");
    refused(plain, sparse, "bufferDeviceAddress");
    refused(app.handles, sparse, "shaderInt64");
}

TEST_CASE("The caller's arrays may exceed a descriptor, and the grid a dispatch", "[interop]") {
    constexpr int rows = 300;
    Application app({Feature::ShaderInt64, Feature::BufferDeviceAddress});
    Spy spy;
    spy.storageRange = 4096;
    spy.groupsPerDispatch = 7;
    const Device device = spy.device(app.handles).withLimits(tinyLimits).withLimits("threads=32");

    const std::vector<float> taps = randomFloats(n, 1);
    const auto input = app.array(randomFloats(rows * n + 1, 2));
    const auto output = app.array(std::vector<float>(rows * n + 3));
    Convolution(device, circular({rows, n}))
        .setKernel(taps)
        .apply(input.view(device, 1), output.view(device, 3));
    app.finish(app.handles.queue);

    CHECK(relativeDistance(output.values.subspan(3), convolved(input.values.subspan(1), taps)) < bound);
    CHECK(spy.commands.find("DDD") != std::string::npos);
    CHECK(spy.commands.find('?') == std::string::npos);
}

TEST_CASE("A driver's failures are named, and leave the library usable", "[interop]") {
    const Application app;
    Spy spy;
    const Device device = spy.device(app.handles);
    const std::vector<float> taps = randomFloats(4, 1);
    const std::vector<float> samples = randomFloats(4 * n, 2);
    const Buffer input(device, samples);
    Buffer output(device, Type::Float32, 4 * n);

    spy.pipelinesToRefuse = 1;
    Convolution plan(device, circular({n, 4}, 4));
    CHECK(spy.pipelinesToRefuse < 0);
    plan.setKernel(taps);
    device.synchronize();

    // Memory that is freed in flight stays, until its room is needed.
    const int held = spy.allocations;
    spy.isBusy = true;
    plan.apply(input, Buffer(device, Type::Float32, 4 * n).subview(0));
    CHECK(spy.allocations == held + 1);
    spy.mostAllocations = held + 1;
    const Buffer last(device, Type::Float32, 1);
    checkFails([&] { Buffer(device, Type::Float32, 25); }, ErrorCode::OutOfMemory, "allocate 100 bytes");

    spy.isLost = true;
    checkFails([&] { plan.apply(input, output); }, ErrorCode::DriverFailed, "the device was lost");
    spy.isLost = false;

    plan.apply(input, output);
    CHECK(relativeDistance(output.read<float>(), convolved(samples, taps)) < bound);
}

TEST_CASE("An array beyond the device's own storage range is right", "[range]") {
    const Application app;
    VkPhysicalDeviceProperties properties{};
    vkGetPhysicalDeviceProperties(app.handles.physicalDevice, &properties);
    const std::int64_t stride = properties.limits.maxStorageBufferRange / 4 + 5;
    const Device& device = testDevice();
    if (device.info().limits.allocationBytes < 4 * (stride + 4)) {
        skipEverything("no buffer of this device exceeds its storage range");
    }

    // Two rows, far apart. Each is written as part of the whole, and read back alone.
    const std::vector<float> taps = randomFloats(4, 1);
    const std::vector<float> samples = randomFloats(8, 2);
    Buffer huge(device, Type::Float32, stride + 4);
    Convolution(device, circular({2, 4}, 4).outputStrides({stride, 1})).setKernel(taps).apply(samples, huge);

    Convolution alone(device, circular({4}, 4));
    std::vector<float> twice(8);
    alone.setKernel(taps).apply(huge, View(twice).subview(0));
    alone.apply(huge.subview(stride), View(twice).subview(4));
    CHECK(relativeDistance(twice, convolved(convolved(samples, taps), taps)) < bound);
}

// ctest wants the layer's complaint. Without it, the other tests' silence would prove nothing.
TEST_CASE("The validation layer watches synchronisation", "[.layer]") {
    std::uint32_t count = 0;
    require(vkEnumerateInstanceLayerProperties(&count, nullptr));
    std::vector<VkLayerProperties> layers(count);
    require(vkEnumerateInstanceLayerProperties(&count, layers.data()));
    if (std::ranges::none_of(layers, [](const VkLayerProperties& layer) {
            return std::string_view(layer.layerName) == "VK_LAYER_KHRONOS_validation";
        })) {
        skipEverything("the validation layer is not installed");
    }

    // Two writes with no barrier between them, which are never submitted.
    Application app;
    VkBuffer buffer = app.array({0}).buffer;
    VkCommandBuffer commands = app.begin();
    vkCmdFillBuffer(commands, buffer, 0, 4, 1);
    vkCmdFillBuffer(commands, buffer, 0, 4, 2);
}

} // namespace gpuconv::test
