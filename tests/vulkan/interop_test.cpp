#include "application.hpp"
#include "spy.hpp"
#include "support/data.hpp"
#include "support/fixtures.hpp"

#include <gpuconv/gpuconv.h>
#include <gpuconv/gpuconv.hpp>

#include <array>

namespace gpuconv::test {
namespace {

using vulkan::Feature;

constexpr int n = 64;
constexpr double bound = 1e-6;

/// Under these, `n` samples take several launches and a workspace.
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

/// A plan of several launches, on the caller's device.
struct Guest {
    Guest() {
        plan->setKernel(taps);
        REQUIRE(plan->info().launches() >= 3);
        REQUIRE(plan->info().workspaceBytes() > 0);
        spy.commands.clear();
    }

    /// What the spy should see of one `apply`.
    std::string launches() const {
        std::string letters = "AD";
        for (int launch = 1; launch < plan->info().launches(); ++launch) {
            letters += "SD";
        }
        return letters;
    }

    Application::Array randomArray(std::size_t size = n) { return app.array(randomFloats(size, ++seed)); }

    Application app;
    Spy spy;
    Device device = spy.device(app.handles).withLimits(tinyLimits);
    std::vector<float> taps = randomFloats(n, 0);
    std::unique_ptr<Convolution> plan = std::make_unique<Convolution>(device, circular());
    unsigned seed = 0;
};

} // namespace

TEST_CASE_METHOD(Guest, "The arrays and the workspace may lie at offsets in one buffer", "[interop]") {
    const std::int64_t workspace = plan->info().workspaceBytes() / 4;
    const auto all = randomArray(3 * n + 12 + workspace);
    std::vector<float> expected(all.values.begin(), all.values.end());
    plan->apply(
        all.view(device, 3), all.view(device, n + 1).subview(6),
        ApplyOptions().stream(vulkan::stream(device, app.lastQueue)).workspace(all.view(device, 3 * n + 4)));
    app.finish(app.lastQueue);

    const std::span<const float> result = all.values.subspan(n + 7, n);
    CHECK(relativeDistance(result, convolved(all.values.subspan(3, n), taps)) < bound);

    // The workspace was used, and nothing else was written.
    const std::span<const float> scratch = all.values.subspan(3 * n + 4, workspace);
    CHECK(scratch.front() != expected[3 * n + 4]);
    std::ranges::copy(result, &expected[n + 7]);
    std::ranges::copy(scratch, &expected[3 * n + 4]);
    CHECK(std::ranges::equal(all.values, expected));

    checkFails([&] { plan->apply(all.view(device, 3), all.view(device, 9)); }, ErrorCode::InvalidArgument,
               "share elements");
}

// Drivers hand out the same values again, which a cache of descriptors would take for the old buffers.
TEST_CASE_METHOD(Guest, "A buffer may take the place of a destroyed one", "[interop]") {
    const auto output = randomArray();
    for (int round = 0; round < 4; ++round) {
        const auto input = randomArray(n + 100 * round);
        plan->apply(input.view(device), output.view(device));
        app.finish(app.handles.queue);
        CHECK(relativeDistance(output.values, convolved(input.values.first(n), taps)) < bound);
        app.destroy(input);
    }
}

// The validation layer misses some of these, and lavapipe needs none.
TEST_CASE_METHOD(Guest, "Barriers stand around copies and between launches", "[interop]") {
    const std::vector<float> samples = randomFloats(n, 1);
    std::vector<float> result(n);
    plan->apply(samples, result);
    CHECK(spy.commands == "BC" + launches() + "BCH");
    CHECK(relativeDistance(result, convolved(samples, taps)) < bound);
}

TEST_CASE_METHOD(Guest, "One command buffer takes two kernels and three runs, and runs twice", "[interop]") {
    const std::array kernels{randomArray(), randomArray()};
    const std::array inputs{randomArray(), randomArray()};
    const std::array outputs{randomArray(), randomArray(), randomArray()};
    const auto workspace = randomArray(plan->info().workspaceBytes() / 4);

    VkCommandBuffer commands = app.begin();
    const vulkan::Recording recording = vulkan::record(device, commands);
    const ApplyOptions options = ApplyOptions().stream(recording.stream());
    const int allocations = spy.allocations;

    plan->setKernel(kernels[0].view(device), recording.stream());
    const std::string preparation = spy.commands;
    plan->apply(inputs[0].view(device), outputs[0].view(device), options);
    plan->apply(inputs[1].view(device), outputs[1].view(device),
                ApplyOptions(options).workspace(workspace.view(device)));
    plan->setKernel(kernels[1].view(device), recording.stream());
    plan->apply(outputs[0].view(device), outputs[2].view(device), options);
    Application::end(commands);

    CHECK(spy.allocations == allocations);
    CHECK(preparation.starts_with("ADSD"));
    CHECK(spy.commands == preparation + launches() + launches() + preparation + launches());
    plan.reset();

    for (int run = 0; run < 2; ++run) {
        std::ranges::copy(randomFloats(n, ++seed), inputs[0].values.begin());
        Application::run(commands, app.handles.queue);
        CHECK(relativeDistance(outputs[0].values, convolved(inputs[0].values, kernels[0].values)) < bound);
        CHECK(relativeDistance(outputs[1].values, convolved(inputs[1].values, kernels[0].values)) < bound);
        CHECK(relativeDistance(outputs[2].values, convolved(outputs[0].values, kernels[1].values)) < bound);
    }
}

TEST_CASE_METHOD(Guest, "A recording can neither copy nor wait", "[interop]") {
    const vulkan::Recording recording = vulkan::record(device, app.begin());
    const ApplyOptions options = ApplyOptions().stream(recording.stream());
    const View onDevice = randomArray().view(device);
    std::vector<float> onHost(n);
    checkFails([&] { plan->apply(onHost, onDevice, options); }, ErrorCode::InvalidArgument, "host memory");
    checkFails([&] { plan->apply(onDevice, onHost, options); }, ErrorCode::InvalidArgument, "host memory");
    checkFails([&] { recording.stream().synchronize(); }, ErrorCode::InvalidState,
               "submit its command buffer");

    signal::Fir fir(device, Type::Float32, taps, {.chunk = n});
    checkFails([&] { fir.process(onDevice, randomArray().view(device), recording.stream()); },
               ErrorCode::InvalidState, "recorded");
}

TEST_CASE("The C API borrows a device and buffers, and records", "[interop]") {
    Application app;
    const std::vector<float> values = randomFloats(3 * n, 1);
    const Application::Array all = app.array(values);
    const vulkan::DeviceHandles& h = app.handles;
    const std::int64_t length = n;
    VkCommandBuffer commands = app.begin();

    gpuconv_device* device = nullptr;
    gpuconv_spec* spec = nullptr;
    gpuconv_plan* plan = nullptr;
    gpuconv_stream* queue = nullptr;
    gpuconv_stream* recording = nullptr;
    gpuconv_options* options = nullptr;
    std::array<gpuconv_view*, 3> views{};
    const auto ok = [](gpuconv_status status) {
        REQUIRE(std::string(status == GPUCONV_OK ? "" : gpuconv_last_error()).empty());
    };
    ok(gpuconv_vulkan_device(h.instance, h.physicalDevice, h.device, h.queue, h.queueFamily, 0, &device));
    for (std::size_t part = 0; part < views.size(); ++part) {
        ok(gpuconv_view_borrow(device, all.buffer, n * part, GPUCONV_FLOAT32, n, &views[part]));
    }
    ok(gpuconv_convolution_spec(GPUCONV_FLOAT32, 1, &length, 1, &length, &spec));
    ok(gpuconv_spec_mode(spec, 0, GPUCONV_MODE_CIRCULAR));
    ok(gpuconv_plan_create(device, spec, &plan));
    ok(gpuconv_stream_borrow(device, h.queue, &queue));
    ok(gpuconv_plan_set_kernel(plan, views[1], queue));
    ok(gpuconv_vulkan_record(device, commands, &recording));
    ok(gpuconv_options_create(&options));
    ok(gpuconv_options_stream(options, recording));
    ok(gpuconv_plan_apply(plan, views[0], views[2], options));
    Application::end(commands);
    Application::run(commands, h.queue);
    CHECK(relativeDistance(all.values.subspan(2 * n),
                           convolved(all.values.first(n), all.values.subspan(n, n))) < bound);

    std::ranges::for_each(views, gpuconv_view_release);
    gpuconv_options_release(options);
    gpuconv_stream_release(recording);
    gpuconv_stream_release(queue);
    gpuconv_plan_release(plan);
    gpuconv_spec_release(spec);
    gpuconv_device_release(device);
}

TEST_CASE_METHOD(Guest, "Once warm, apply makes no pipeline, pool or memory", "[interop]") {
    const View input = randomArray().view(device);
    const View output = randomArray().view(device);
    const auto step = [&] {
        plan->apply(input, output);
        device.synchronize();
    };
    step();
    step();

    const int made = spy.objectsMade;
    for (int round = 0; round < 20; ++round) {
        step();
    }
    CHECK(made > 0);
    CHECK(spy.objectsMade == made);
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
    const ConvolutionSpec inPieces = circular({2, 2}, 2).inputStrides({Spy::storageRange / 4, 1});
    const ConvolutionSpec sparse = circular({2, 2}, 2).onStore([](const Sample& s) {
        return s.value() * s.gather(Array("far", Type::Float32, {Spy::storageRange / 4 + 2}), {s.index(0)});
    });
    const auto refused = [&](const vulkan::DeviceHandles& handles, const ConvolutionSpec& spec,
                             const char* name) {
        checkFails([&] { Convolution(spy.device(handles), spec); }, ErrorCode::Unsupported, name);
    };

    vulkan::DeviceHandles plain = app.handles;
    plain.features.clear();
    refused(plain, ConvolutionSpec(Type::Float64, {4}, {2}), "fp64");
    refused(plain, sparse, "bufferDeviceAddress");
    refused(app.handles, sparse, "shaderInt64");

    // An input goes in pieces instead, but only from host memory.
    const Device device = spy.device(plain);
    Convolution plan(device, inPieces);
    const Buffer input(device, Type::Float32, Spy::storageRange / 4 + 2);
    std::vector<float> output(4);
    checkFails([&] { plan.setKernel(std::vector<float>(2)).apply(input, output); }, ErrorCode::LimitExceeded,
               "bufferDeviceAddress");
}

TEST_CASE("Each width of narrow storage needs its own feature, and no other", "[interop]") {
    const auto check = []<class Integer>(Integer top, Feature feature, Type other, const char* otherName) {
        const auto spec = ConvolutionSpec(typeOf<Integer>, {4}, {2}).kernelType(Type::Float32);
        const Application app({feature});
        const Device lent = vulkan::device(app.handles);
        checkFails([&] { Convolution(lent, ConvolutionSpec(spec).inputType(other)); }, ErrorCode::Unsupported,
                   otherName);

        // Both arrays start in the middle of a word, and the output's neighbours must stay.
        for (const Device& device : {lent, testDevice()}) {
            const Buffer input(device, std::vector<Integer>{0, 1, -2, 3, top});
            Buffer output(device, std::vector<Integer>(7, 99));
            Convolution(device, spec)
                .setKernel(std::vector{1.0F, 10.0F})
                .apply(input.subview(1), output.subview(1));
            CHECK(output.read<Integer>() == std::vector<Integer>{99, 1, 8, -17, top, top, 99});
        }
    };
    check(std::int16_t{32767}, Feature::StorageBuffer16BitAccess, Type::UInt8, "storageBuffer8BitAccess");
    check(std::int8_t{127}, Feature::StorageBuffer8BitAccess, Type::BFloat16, "storageBuffer16BitAccess");
}

TEST_CASE("Arguments beyond the device's limits are refused by name", "[interop]") {
    const Application app;
    Spy spy;
    const auto plan = [&] { Convolution(spy.device(app.handles), circular({4}, 4)); };

    spy.buffersPerKernel = 1;
    checkFails(plan, ErrorCode::LimitExceeded, "maxPerStageDescriptorStorageBuffers is 1");
    spy.buffersPerKernel = 16;
    spy.pushBytes = 8;
    checkFails(plan, ErrorCode::LimitExceeded, "maxPushConstantsSize is 8");
}

TEST_CASE("The caller's arrays may exceed a descriptor, and the grid a dispatch", "[interop]") {
    constexpr std::int64_t length = 4;
    constexpr std::int64_t rowsInRange = 1024;
    constexpr std::int64_t mostRows = rowsInRange + 64;
    constexpr std::int64_t stride = Spy::storageRange / 4 / rowsInRange;
    Application app({Feature::ShaderInt64, Feature::BufferDeviceAddress});
    Spy spy;
    spy.groupsPerDispatch = 3;
    const Device device = spy.device(app.handles).withLimits("threads=32");

    const std::vector<float> taps = randomFloats(length, 1);
    const auto sparse = app.array(std::vector<float>(mostRows * stride));

    // These differ only in their spans, and the second must not get the first one's kernel from the cache.
    for (const std::int64_t rows : {rowsInRange, mostRows}) {
        std::vector<float> samples = randomFloats(rows * length, rows);
        const std::vector<float> expected = convolved(samples, taps);
        const auto inBuffer = [&](std::int64_t i) { return i / length * stride + i % length; };
        for (std::int64_t i = 0; i < std::ssize(samples); ++i) {
            sparse.values[1 + inBuffer(i)] = samples[i];
        }

        Convolution plan(device, circular({rows, length}, length)
                                     .inputStrides({stride, 1})
                                     .outputStrides({stride, 1})
                                     .method(Method::Fft));
        REQUIRE(plan.info().launches() == 1);
        plan.setKernel(taps).apply(sparse.view(device, 1), sparse.view(device, 7));
        app.finish(app.handles.queue);

        for (std::int64_t i = 0; i < std::ssize(samples); ++i) {
            samples[i] = sparse.values[7 + inBuffer(i)];
        }
        CHECK(relativeDistance(samples, expected) < bound);
    }
    CHECK(spy.commands.find("ADSDSD") != std::string::npos);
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

    checkFails([&] { Convolution(device, circular()); }, ErrorCode::OutOfMemory, "out of device memory");

    // The loss may show when work is waited for, or when more is submitted.
    plan.apply(input, output);
    spy.isLost = true;
    checkFails([&] { device.synchronize(); }, ErrorCode::DriverFailed, "the device was lost");
    checkFails([&] { plan.apply(input, output); }, ErrorCode::DriverFailed, "the device was lost");
    spy.isLost = false;

    plan.apply(input, output);
    CHECK(relativeDistance(output.read<float>(), convolved(samples, taps)) < bound);
}

TEST_CASE("An array just within or beyond the device's own storage range is right", "[range]") {
    const Application app;
    VkPhysicalDeviceProperties properties{};
    vkGetPhysicalDeviceProperties(app.handles.physicalDevice, &properties);
    const std::int64_t stride = std::int64_t{properties.limits.maxStorageBufferRange} / 4 + GENERATE(-68, 5);
    const Device& device = testDevice();
    if (device.info().limits.allocationBytes < 4 * (stride + 4)) {
        reportSkip("no buffer of this device reaches its storage range");
        return;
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
