// gpuconv inside a program on the CUDA runtime or on HIP's. It is built once for each.

#include "contexts.hpp"
#include "graph.hpp"
#include "runtime_caller.hpp"

#include <bit>

namespace gpuconv::test {
namespace {

/// A plan, and all that a call takes, from the caller.
struct Call : RuntimeCaller {
    void apply() const {
        rows.plan.apply(view(input), view(output),
                        ApplyOptions().stream(borrow(stream)).workspace(view(workspace)));
    }

    Rows rows{device};
    Floats samples = randomFloats(Rows::size, 2);
    Array input = array(samples);
    Array output = array(Floats(Rows::size, 7));
    Array workspace = array(Floats(rows.workspaceSize, NAN));
    Queue stream = queue();
};

/// Every kind of call, from opening a device to closing it. The test calls no runtime meanwhile, since that
/// would make a context current.
void checkLeavesContext(const std::function<Device()>& open) {
    const auto found = currentContext();
    {
        const Device device = open();
        CHECK(currentContext() == found);

        std::optional<Rows> rows(std::in_place, device);
        CHECK(currentContext() == found);

        const Floats samples = randomFloats(Rows::size, 2);
        const Buffer input(device, samples);
        Buffer output(device, Type::Float32, Rows::size);
        Buffer workspace(device, Type::Float32, rows->workspaceSize);
        const Stream own(device);
        const Stream stream = vendor::stream(device, vendor::nativeStream(own));
        CHECK(currentContext() == found);

        rows->plan.apply(input, output, ApplyOptions().stream(stream).workspace(workspace));
        CHECK(currentContext() == found);

        const Floats taps = rows->taps;
        rows.reset();
        CHECK(currentContext() == found);

        stream.synchronize();
        checkConvolved(output.read<float>(), Rows::spec(), samples, taps);
        CHECK(currentContext() == found);

        checkFails([&] { Buffer(device, Type::Float32, device.info().limits.allocationBytes / 4); },
                   ErrorCode::OutOfMemory, "could not allocate");
        CHECK(currentContext() == found);
    }
    CHECK(currentContext() == found);
}

Device openFirst() {
    return Device::open(backendName);
}

} // namespace

TEST_CASE_METHOD(RuntimeCaller, "The caller's memory may start at any element", "[borrowing]") {
    checkAnyOffset<RuntimeCaller>(*this, GENERATE(Type::Float32, Type::ComplexFloat32));
}

TEST_CASE_METHOD(RuntimeCaller, "Two of the caller's streams run as if alone", "[borrowing]") {
    checkTwoQueues<RuntimeCaller>(*this);
}

TEST_CASE_METHOD(Call, "The caller can use gpuconv's memory and streams", "[borrowing]") {
    const Stream own(device);
    Buffer result(device, Type::Float32, Rows::size + 3);
    rows.plan.apply(view(input), result.subview(3), ApplyOptions().stream(own).workspace(view(workspace)));
    succeed(GPU(MemcpyAsync)(output.memory.get(), vendor::nativeMemory(result.subview(3)), 4 * Rows::size,
                             GPU(MemcpyDeviceToDevice), vendor::nativeStream(own)));
    own.synchronize();
    rows.check(read(output), samples);

    CHECK(vendor::nativeStream(own) != nullptr);
    CHECK(vendor::nativeStream(device) == nullptr);
    CHECK(vendor::nativeStream(borrow(stream)) == stream.get());
}

TEST_CASE_METHOD(Call, "What cannot be borrowed is refused", "[borrowing]") {
    const Device reference = Device::open("reference");
    auto* const floats = static_cast<float*>(input.memory.get());
    checkFails([&] { vendor::view(device, floats + 1, Type::ComplexFloat32, 1); }, invalid, "multiple of 8");
    checkFails([&] { vendor::view(reference, floats, Type::Float32, 1); }, invalid, "not reference:0");
    checkFails([&] { vendor::stream(reference, stream.get()); }, invalid, "not reference:0");
    checkFails([&] { vendor::nativeMemory(ConstView(samples)); }, invalid, "host memory");
}

TEST_CASE_METHOD(Call, "A captured call is its launches, and replays on new data", "[graph]") {
    const Graph graph(stream, [&] { apply(); });
    CHECK(graph.nodes() == rows.launches());
    succeed(GPU(DeviceSynchronize)());
    CHECK(read(output) == Floats(Rows::size, 7));

    for (const unsigned seed : {3, 4, 5}) {
        samples = randomFloats(Rows::size, seed);
        write(input, samples);
        graph.replay();
        rows.check(read(output), samples);
    }
}

TEST_CASE_METHOD(Call, "A captured setKernel reads its taps at each replay", "[graph]") {
    const Array taps = array(rows.taps);
    const Graph graph(stream, [&] {
        rows.plan.setKernel(view(taps), borrow(stream));
        apply();
    });
    for (const unsigned seed : {3, 4}) {
        rows.taps = randomFloats(Rows::tapCount, seed);
        write(taps, rows.taps);
        graph.replay();
        rows.check(read(output), samples);
    }
}

TEST_CASE_METHOD(Call, "A call that would wait is refused, and the capture goes on", "[graph]") {
    const Graph graph(stream, [&] {
        const ApplyOptions options = ApplyOptions().stream(borrow(stream)).workspace(view(workspace));
        checkFails([&] { rows.plan.apply(samples, view(output), options); }, ErrorCode::InvalidState,
                   "captured");
        checkFails([&] { borrow(stream).synchronize(); }, ErrorCode::InvalidState, "captured");
        apply();
    });
    graph.replay();
    rows.check(read(output), samples);
}

TEST_CASE_METHOD(Call, "Another plan may come and go during a capture", "[graph]") {
    const Graph graph(stream, [&] {
        Convolution(device, Rows::spec()).setKernel(rows.taps);
        apply();
    });
    CHECK(graph.nodes() == rows.launches());
    graph.replay();
    rows.check(read(output), samples);
}

TEST_CASE_METHOD(Call, "A graph keeps the plan and the buffers that it uses", "[graph]") {
    std::optional<Graph> graph;
    {
        const Device limited = device.withLimits("shared=256");
        Convolution plan(limited, Rows::spec());
        const Buffer source(limited, samples);
        plan.setKernel(Buffer(limited, rows.taps));
        graph.emplace(stream,
                      [&] { plan.apply(source, view(output), ApplyOptions().stream(borrow(stream))); });
    }

    // These would take the place of whatever had been freed.
    std::vector<Buffer> others;
    others.reserve(200);
    for (int other = 0; other < 200; ++other) {
        others.emplace_back(device, Floats(128 << other % 5, 7));
    }
    graph->replay();
    rows.check(read(output), samples);
    CHECK(std::ranges::all_of(
        others, [](const Buffer& other) { return other.read<float>() == Floats(other.size(), 7); }));
}

TEST_CASE_METHOD(Call, "Two streams of one capture take turns at a plan's own workspace", "[graph]") {
    const auto spec =
        ConvolutionSpec(Type::Float32, {1 << 21}, {Rows::tapCount}).mode(Mode::Same).method(Method::Fft);
    Convolution plan(device, spec);
    plan.setKernel(rows.taps);
    const std::array values{randomFloats(1 << 21, 3), randomFloats(1 << 21, 4)};
    const std::array inputs{array(values[0]), array(values[1])};
    const std::array outputs{array(values[0]), array(values[1])};
    const Queue side = queue();

    GPU(Event_t) event = nullptr;
    succeed(GPU(EventCreateWithFlags)(&event, GPU(EventDisableTiming)));
    const auto held = owned(event, GPU(EventDestroy));
    const auto join = [&](const Queue& from, const Queue& to) {
        succeed(GPU(EventRecord)(event, from.get()));
        succeed(GPU(StreamWaitEvent)(to.get(), event, 0));
    };
    const Graph graph(stream, [&] {
        join(stream, side);
        plan.apply(view(inputs[0]), view(outputs[0]), ApplyOptions().stream(borrow(stream)));
        plan.apply(view(inputs[1]), view(outputs[1]), ApplyOptions().stream(borrow(side)));
        join(side, stream);
    });
    graph.replay();

    for (int call = 0; call < 2; ++call) {
        Floats expected(1 << 21);
        plan.apply(values[call], expected);
        CHECK(relativeDistance(read(outputs[call]), expected) == 0);
    }
}

TEST_CASE_METHOD(Call, "A filter refuses to be captured", "[graph]") {
    signal::Fir fir(device, Type::Float32, rows.taps);
    const Graph graph(stream, [&] {
        checkFails([&] { fir.process(view(input), view(output), borrow(stream)); }, ErrorCode::InvalidState,
                   "cannot be captured");
        apply();
    });
    CHECK(graph.nodes() == rows.launches());
}

TEST_CASE_METHOD(Call, "A stream may be destroyed between two calls of a plan", "[borrowing]") {
    Convolution plan(device.withLimits("shared=256"), Rows::spec());
    const Array taps = array(rows.taps);
    for (int call = 0; call < 3; ++call) {
        const Queue brief = queue();
        plan.setKernel(view(taps), borrow(brief))
            .apply(view(input), view(output), ApplyOptions().stream(borrow(brief)));
    }
    plan.apply(view(input), view(output));
    rows.check(read(output), samples);
}

TEST_CASE("A thread with no current context is left with none", "[context]") {
    openOrSkip(backendName);

    // Catch's checks may run on any thread, if only on one at a time.
    onThreads(1, [](int) {
        CHECK_FALSE(currentContext());
        checkLeavesContext(openFirst);
        return 0;
    });
}

TEST_CASE("Another context stays current", "[other-context]") {
    openOrSkip(backendName);
#ifdef __HIP_PLATFORM_AMD__
    openOrSkip("hip:1");
#endif
    const OtherContext other;
    checkLeavesContext(openFirst);
}

#ifdef GPUCONV_TEST_HIP

TEST_CASE_METHOD(RuntimeCaller, "HIP's current device can be borrowed by its number", "[borrowing]") {
    int number = -1;
    succeed(hipGetDevice(&number));
    checkTwoQueues(RuntimeCaller{hip::device(number)});
    checkFails([] { hip::device(1000); }, ErrorCode::DeviceUnavailable, "hip:1000");
}

#else

TEST_CASE_METHOD(Call, "gpuconv works in the caller's own context, current or not", "[other-context]") {
    const OtherContext own;
    auto* const context = static_cast<cuda::NativeContext>(currentContext());
    const RuntimeCaller caller{cuda::device(context)};
    checkAnyOffset(caller, Type::Float32);
    checkTwoQueues(caller);

    // The fixture's are in the primary context.
    checkFails([&] { caller.borrow(stream); }, invalid, "another context");
    checkFails([&] { cuda::stream(device, nullptr); }, invalid, "another context");
    checkFails([&] { rows.plan.setKernel(Buffer(caller.device, rows.taps)); }, invalid, "cuda:borrowed");
    checkFails([] { cuda::device(nullptr); }, invalid, "null");

    const OtherContext third;
    checkLeavesContext([&] { return cuda::device(context); });
}

#endif

TEST_CASE_METHOD(Call, "Out of memory is an error that leaves the device usable", "[.full]") {
    std::size_t free = 0;
    std::size_t total = 0;
    succeed(GPU(MemGetInfo)(&free, &total));
    const Array hoard((free - (std::size_t{1} << 29)) / 4);

    // The spectra take 1 GiB.
    const auto bank =
        ConvolutionSpec(Type::ComplexFloat32, {4}, {1 << 25, 4}).mode(Mode::Circular).axes({-1});
    checkFails([&] { Convolution(device, bank); }, ErrorCode::OutOfMemory, " free");
    checkFails([&] { Buffer(device, Type::Float32, 1 << 28); }, ErrorCode::OutOfMemory, "1073741824 bytes");
    succeed(GPU(GetLastError)());

    apply();
    finish(stream);
    rows.check(read(output), samples);
}

// On AMD's driver a fault ends the process.
#ifndef __HIP_PLATFORM_AMD__

TEST_CASE_METHOD(Call, "A lost device is an error at every later call", "[.lost]") {
    const View unmapped =
        vendor::view(device, std::bit_cast<void*>(std::uintptr_t{4096}), Type::Float32, Rows::size);
    const auto checkLost = [](const std::function<void()>& call) {
        checkFails(call, ErrorCode::DriverFailed, "the device is lost");
    };

    checkLost([&] {
        rows.plan.apply(unmapped, view(output), ApplyOptions().workspace(view(workspace)));
        device.synchronize();
    });
    checkLost([&] { device.synchronize(); });
    checkLost([&] { Buffer(device, samples); });
    checkLost([&] { Convolution(device, Rows::spec()); });
    checkUsable(Device::open("reference"));
}

#endif

TEST_CASE("Without a driver or a GPU, the error says so", "[.missing]") {
    checkMissing(backendName,
                 backendName == std::string_view("hip") ? "the HIP runtime" : "the NVIDIA driver");
}

} // namespace gpuconv::test
