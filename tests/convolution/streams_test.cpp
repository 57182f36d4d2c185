#include "support/catch.hpp"
#include "support/check_trials.hpp"
#include "support/data.hpp"
#include "support/fixtures.hpp"
#include "support/test_device.hpp"

#include <gpuconv/gpuconv.hpp>

#include <fstream>

namespace gpuconv::test {
namespace {

using Floats = std::vector<float>;

/// Six rows, in a plan of several launches with a workspace.
struct Rows {
    static constexpr std::int64_t size = 6 * 300;

    Rows() { convolution.setKernel(randomFloats(41, 1)); }

    Buffer newWorkspace() const {
        return {device, Type::Float32, convolution.info().workspaceBytes() / 4 + 4};
    }

    Floats alone(const Floats& input) const {
        Floats output(size);
        convolution.apply(input, output, ApplyOptions().workspace(newWorkspace()));
        return output;
    }

    Device device = testDevice().withLimits("shared=512");
    Convolution convolution{device, ConvolutionSpec(Type::Float32, {6, 300}, {41})
                                        .mode(Mode::Same)
                                        .method(Method::Fft)
                                        .callerWorkspace()};
};

/// Calls that share memory of the library's go to two streams in turn, with no wait between them. On a GPU
/// they are long enough to overlap.
struct TwoStreams {
    static constexpr int calls = 8;

    ConvolutionSpec spec() const {
        return ConvolutionSpec(Type::Float32, {rows, length}, {41}).mode(Mode::Same).method(Method::Fft);
    }

    ConstView input(int call) const { return inputs.subview(call * 3, size); }
    ConstView kernel(int call) const { return inputs.subview(call, 41); }

    /// `enqueue(call, output, stream)` must give what it gives when each call is waited for.
    void checkAsIfAlone(const std::function<void(int, const View&, const Stream&)>& enqueue) const {
        const auto run = [&](bool waits) {
            Buffer outputs(device, Floats(calls * size));
            for (int call = 0; call < calls; ++call) {
                enqueue(call, outputs.subview(call * size, size), streams[call % 2]);
                if (waits) {
                    std::ranges::for_each(streams, &Stream::synchronize);
                }
            }
            std::ranges::for_each(streams, &Stream::synchronize);
            return outputs.read<float>();
        };
        const Floats expected = run(true);
        const bool isSame = run(false) == expected;
        CHECK(isSame);
    }

    bool isGpu = testDevice().info().kind == DeviceKind::Gpu;
    Device device = isGpu ? testDevice() : testDevice().withLimits("shared=512");
    std::int64_t rows = isGpu ? 1 : 6;
    std::int64_t length = isGpu ? 1 << 21 : 300;
    std::int64_t size = rows * length;
    std::array<Stream, 2> streams{Stream(device), Stream(device)};
    Buffer inputs{device, randomFloats(size + 3 * calls, 2)};
};

/// In pages, or 0 where the system does not tell.
std::int64_t residentMemory() {
    std::int64_t total = 0;
    std::int64_t resident = 0;
    std::ifstream("/proc/self/statm") >> total >> resident;
    return resident;
}

} // namespace

TEST_CASE_METHOD(Rows, "Two streams with a workspace each run as if alone", "[streams]") {
    const std::array streams{Stream(device), Stream(device)};
    const std::array inputs{Buffer(device, randomFloats(size, 2)), Buffer(device, randomFloats(size, 3))};
    std::array outputs{Buffer(device, Type::Float32, size), Buffer(device, Type::Float32, size)};
    std::array workspaces{newWorkspace(), newWorkspace()};

    for (int call = 0; call < 20; ++call) {
        const int s = call % 2;
        convolution.apply(inputs[s], outputs[s], ApplyOptions().stream(streams[s]).workspace(workspaces[s]));
    }
    for (int s = 0; s < 2; ++s) {
        streams[s].synchronize();
        CHECK(outputs[s].read<float>() == alone(inputs[s].read<float>()));
    }
}

TEST_CASE_METHOD(Rows, "Many threads share a plan, with a stream and a workspace each",
                 "[streams][threads]") {
    const std::vector<Floats> results = onThreads(8, [&](int thread) {
        const Stream stream(device);
        const ApplyOptions options = ApplyOptions().stream(stream).workspace(newWorkspace());
        const Buffer input(device, randomFloats(size, thread));
        Buffer output(device, Type::Float32, size);
        for (int call = 0; call < 5; ++call) {
            convolution.apply(input, output, options);
        }
        stream.synchronize();
        return output.read<float>();
    });
    for (int thread = 0; thread < 8; ++thread) {
        CHECK(results[thread] == alone(randomFloats(size, thread)));
    }
}

TEST_CASE_METHOD(TwoStreams, "Streams take turns at a plan's own workspace", "[streams]") {
    Convolution plan(device, spec());
    REQUIRE(plan.info().workspaceBytes() > 0);
    plan.setKernel(kernel(0));
    checkAsIfAlone([&](int call, const View& output, const Stream& stream) {
        plan.apply(input(call), output, ApplyOptions().stream(stream));
    });

    // Preparing a kernel borrows that workspace.
    checkAsIfAlone([&](int call, const View& output, const Stream& stream) {
        plan.setKernel(kernel(call), streams[0]).apply(input(call), output, ApplyOptions().stream(stream));
    });
}

TEST_CASE_METHOD(TwoStreams, "A kernel is ordered with the plans that share it, on any stream", "[streams]") {
    PreparedKernel prepared(device, spec());
    const std::array plans{Convolution(prepared, spec()), Convolution(prepared, spec())};
    checkAsIfAlone([&](int call, const View& output, const Stream& stream) {
        prepared.setTaps(kernel(call), streams[call / 2 % 2]);
        plans[call % 2].apply(input(call), output, ApplyOptions().stream(stream));
    });
}

TEST_CASE_METHOD(TwoStreams, "Copies of a signal tool take turns at its buffers", "[streams]") {
    const signal::Plan tool = signal::resample(device, Type::Float32, {rows, length}, length / 4 * 3);
    REQUIRE(tool.parts().size() == 2);
    const std::array copies{tool, tool};
    checkAsIfAlone([&](int call, const View& output, const Stream& stream) {
        copies[call % 2].apply(input(call), output, stream);
    });
}

TEST_CASE_METHOD(TwoStreams, "A filter's chunks may come on any streams", "[streams]") {
    signal::Fir fir(device, Type::Float32, kernel(0), {.chunk = size});
    checkAsIfAlone([&](int call, const View& output, const Stream& stream) {
        if (call == 0) {
            fir.reset();
        }
        fir.process(input(call), output, stream);
    });
}

TEST_CASE_METHOD(TwoStreams, "Many threads share a plan's own workspace, and set its kernel",
                 "[streams][threads]") {
    Convolution plan(device, spec());
    const auto convolved = [&](int thread, const ApplyOptions& options) {
        Floats output(size);
        plan.apply(input(thread), output, options);
        return output;
    };
    const std::vector<Floats> results = onThreads(6, [&](int thread) {
        const Stream stream(device);
        plan.setKernel(kernel(0), stream);
        return convolved(thread, thread % 3 == 0 ? ApplyOptions() : ApplyOptions().stream(stream));
    });
    for (int thread = 0; thread < 6; ++thread) {
        const bool isSame = results[thread] == convolved(thread, {});
        CHECK(isSame);
    }
}

TEST_CASE_METHOD(Rows, "A new kernel on a stream takes effect in order", "[streams]") {
    const Stream stream(device);
    const ApplyOptions options = ApplyOptions().stream(stream).workspace(newWorkspace());
    const Buffer input(device, randomFloats(size, 2));
    const Buffer kernels(device, randomFloats(4 * 41, 3));
    Buffer outputs(device, Type::Float32, 4 * size);
    for (int step = 0; step < 4; ++step) {
        convolution.setKernel(kernels.subview(step * 41), stream)
            .apply(input, outputs.subview(step * size), options);
    }
    stream.synchronize();

    Floats expected;
    for (int step = 0; step < 4; ++step) {
        convolution.setKernel(kernels.subview(step * 41));
        std::ranges::copy(alone(input.read<float>()), std::back_inserter(expected));
    }
    CHECK(outputs.read<float>() == expected);
}

TEST_CASE_METHOD(Rows, "A shorter batch needs only its own rows", "[streams]") {
    const Floats input = randomFloats(size, 2);
    const Floats expected = alone(input);
    Buffer output(device, Type::Float32, 600);
    convolution.apply(Buffer(device, ConstView(input).subview(0, 600)), output,
                      ApplyOptions().batch(2).workspace(newWorkspace()));
    CHECK(output.read<float>() == Floats(expected.begin(), expected.begin() + 600));
}

TEST_CASE_METHOD(Rows, "A wrong workspace, stream or batch is refused", "[streams]") {
    Buffer input(device, randomFloats(20 * size, 2));
    Buffer output(device, Floats(size, 7));
    Buffer workspace = newWorkspace();
    Floats host(workspace.size());
    const auto check = [&](const ApplyOptions& options, const std::string& words) {
        checkFails([&] { convolution.apply(input, output, options); }, invalid, words);
    };

    check({}, "needs a workspace of");
    check(ApplyOptions().workspace(host), "the workspace is host memory");
    check(ApplyOptions().workspace(workspace.subview(8)), "but the plan needs");
    check(ApplyOptions().workspace(workspace.subview(1)), "4 bytes past a multiple of 16");
    check(ApplyOptions().workspace(input), "share memory");
    check(ApplyOptions().workspace(workspace).batch(7), "from 0 to 6");
    check(ApplyOptions().workspace(workspace).batch(-1), "from 0 to 6");
    if (device.info().kind != DeviceKind::Interpreter) {
        check(ApplyOptions().workspace(workspace).stream(Stream(Device::open("reference"))),
              "the stream is on reference:0");
    }
    CHECK(output.read<float>() == Floats(size, 7));

    Convolution unbatched(device, ConvolutionSpec(Type::Float32, {300}, {41}));
    checkFails([&] { unbatched.setKernel(input.subview(0)).apply(input, output, ApplyOptions().batch(1)); },
               invalid, "axis 0 of the plan is convolved");
}

TEST_CASE("Host arrays larger than the device go through it in pieces", "[streams]") {
    std::vector<Trial> trials;
    for (const Mode mode : allModes) {
        trials.push_back({Type::Float32, {50, 200}, {17}, mode});
        trials.push_back({Type::ComplexFloat64, {5000}, {33}, mode});
        trials.push_back({Type::Float32, {100, 130}, {5, 8}, mode});
        trials.push_back({.input = {300}, .kernel = {40, 21}, .mode = mode, .axes = {-1}});
    }
    trials.push_back({.input = {9000}, .kernel = {50}, .mode = Mode::Circular, .inPlace = true});

    for (Trial& trial : trials) {
        trial.onHost = true;
        trial.limits = "memory=16384";
    }
    checkTrials(trials);

    const Device small = testDevice().withLimits("memory=16384");
    Convolution convolution(small, trials.front().spec());
    CHECK(convolution.info().pieces() > 4);
    Buffer large(testDevice(), Type::Float32, 30000);
    checkFails([&] { convolution.setKernel(Floats(17)).apply(large, large.subview(10000)); },
               ErrorCode::LimitExceeded, "give both in host memory");
}

TEST_CASE("Ten thousand plans leave memory flat", "[soak]") {
    const Device& device = testDevice();

    // On a GPU their spectra add up to twice its memory.
    const std::int64_t kernels =
        device.info().kind == DeviceKind::Gpu ? device.info().limits.memoryBytes / 5000 / 32 : 256;
    const auto spec =
        ConvolutionSpec(Type::ComplexFloat32, {4}, {kernels, 4}).mode(Mode::Circular).axes({-1});
    const Buffer taps(device, std::vector<std::complex<float>>(4 * kernels));
    const auto planMany = [&](int count) {
        for (int plan = 0; plan < count; ++plan) {
            Convolution(device, spec).setKernel(taps);
        }
        device.synchronize();
        return residentMemory();
    };

    const std::int64_t before = planMany(1000);
    if (before == 0) {
        skipEverything("this test needs /proc/self/statm");
    }
    CHECK(planMany(9000) - before < 1000); // Under 500 bytes a plan.
}

} // namespace gpuconv::test
