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
