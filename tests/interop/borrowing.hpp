#pragma once

// What holds for every vendor. A `Caller` is a program with GPU code of its own. It has a `device`, and
// makes its own arrays of floats and its own queues:
//
//     array(values)   read(array)   view(array, type, offset, size)
//     queue()   borrow(queue)   copy(queue, from, to, size)   finish(queue)

#include "support/data.hpp"
#include "support/fixtures.hpp"

#include <gpuconv/gpuconv.hpp>

#include <array>
#include <cstdio>
#include <cstdlib>

namespace gpuconv::test {

using Floats = std::vector<float>;

/// Ends the run as a skip if the machine lacks the device.
inline Device openOrSkip(std::string_view id) {
    if (!isPresent([&] { Device::open(id); })) {
        std::fflush(stdout);
        std::_Exit(77);
    }
    return Device::open(id);
}

/// Compares with the `reference` back end, for a spec whose output is as large as its input.
inline void checkConvolved(const Floats& output, const ConvolutionSpec& spec, const Floats& input,
                           const Floats& taps) {
    const Type type = spec.outputType();
    const std::int64_t width = sizeOf(type) / 4;
    Floats expected(input.size());
    Convolution(Device::open("reference"), spec)
        .setKernel({taps.data(), type, std::ssize(taps) / width})
        .apply({input.data(), type, std::ssize(input) / width},
               {expected.data(), type, std::ssize(input) / width});
    CHECK(relativeDistance(output, expected) < 2e-6);
}

/// Three rows of a prime length, in a plan of several launches that takes the caller's workspace.
struct Rows {
    static constexpr std::int64_t size = 3 * 131;
    static constexpr std::int64_t tapCount = 41;

    static ConvolutionSpec spec() {
        return ConvolutionSpec(Type::Float32, {3, 131}, {tapCount}).mode(Mode::Same).method(Method::Fft);
    }

    /// A relay takes one more, to clear its counters in the caller's workspace.
    int launches() const {
        return plan.info().launches() + (plan.info().describe().find("relay") == std::string::npos ? 0 : 1);
    }

    explicit Rows(const Device& device) : plan(device.withLimits("shared=256"), spec().callerWorkspace()) {
        REQUIRE(workspaceSize > 0);
        plan.setKernel(taps);
    }

    void check(const Floats& output, const Floats& input) const {
        checkConvolved(output, spec(), input, taps);
    }

    Convolution plan;
    Floats taps = randomFloats(tapCount, 1);
    std::int64_t workspaceSize = plan.info().workspaceBytes() / 4;
};

inline void checkUsable(const Device& device) {
    const Rows rows(device);
    const Floats input = randomFloats(Rows::size, 2);
    Floats output(Rows::size);
    rows.plan.apply(input, output,
                    ApplyOptions().workspace(Buffer(device, Type::Float32, rows.workspaceSize)));
    rows.check(output, input);
}

/// For a process that the back end's driver is hidden from.
inline void checkMissing(const std::string& backend, const std::string& words) {
    checkFails([&] { Device::open(backend); }, ErrorCode::DeviceUnavailable, words);
    CHECK_FALSE(Device::open().info().id.starts_with(backend));
    checkUsable(Device::open("reference"));
}

/// Input, taps and output lie in one array, at odd and even offsets, and only the output changes.
template <class Caller>
void checkAnyOffset(const Caller& caller, Type type) {
    constexpr std::int64_t size = 125;
    const auto spec = ConvolutionSpec(type, {5, 5, 5}, {5, 5, 5}).mode(Mode::Circular);
    Convolution convolution(caller.device, spec);

    const std::int64_t width = sizeOf(type) / 4;
    const Floats before = randomFloats(400 * width, 1);
    const auto part = [&](const Floats& all, std::int64_t offset) {
        return Floats(all.begin() + offset * width, all.begin() + (offset + size) * width);
    };

    for (const auto [input, taps, output] : {std::array{1, 127, 253}, {130, 259, 3}, {0, 275, 126}}) {
        INFO(fmt::format("{} at {}, {} and {}", nameOf(type), input, taps, output));
        const auto array = caller.array(before);
        convolution.setKernel(caller.view(array, type, taps, size))
            .apply(caller.view(array, type, input, size), caller.view(array, type, output, size));
        caller.device.synchronize();

        Floats after = caller.read(array);
        checkConvolved(part(after, output), spec, part(before, input), part(before, taps));
        std::ranges::copy(part(before, output), after.begin() + output * width);
        CHECK(after == before);

        checkFails(
            [&] {
                convolution.apply(caller.view(array, type, 1, size), caller.view(array, type, size, size));
            },
            ErrorCode::InvalidArgument, "share elements");
    }
}

/// On each queue gpuconv's work lies between two copies of the caller's, with no wait until the end. Each
/// workspace starts as NaNs, and has guards on both sides.
template <class Caller>
void checkTwoQueues(const Caller& caller) {
    constexpr std::int64_t size = Rows::size;
    constexpr std::int64_t guard = 4;
    const Rows rows(caller.device);
    const auto pairOf = [&](const Floats& values) {
        return std::array{caller.array(values), caller.array(values)};
    };

    Floats dirty(rows.workspaceSize + 2 * guard, 7);
    std::fill_n(dirty.begin() + guard, rows.workspaceSize, NAN);
    const std::array values{randomFloats(size, 2), randomFloats(size, 3)};
    const std::array sources{caller.array(values[0]), caller.array(values[1])};
    const auto inputs = pairOf(Floats(size));
    const auto outputs = pairOf(Floats(size));
    const auto results = pairOf(Floats(size));
    const auto workspaces = pairOf(dirty);
    const std::array queues{caller.queue(), caller.queue()};

    for (int call = 0; call < 20; ++call) {
        const int q = call % 2;
        caller.copy(queues[q], sources[(call / 2 + q) % 2], inputs[q], size);
        rows.plan.apply(caller.view(inputs[q], Type::Float32, 0, size),
                        caller.view(outputs[q], Type::Float32, 0, size),
                        ApplyOptions()
                            .stream(caller.borrow(queues[q]))
                            .workspace(caller.view(workspaces[q], Type::Float32, guard, rows.workspaceSize)));
        caller.copy(queues[q], outputs[q], results[q], size);
    }

    for (int q = 0; q < 2; ++q) {
        caller.finish(queues[q]);
        rows.check(caller.read(results[q]), values[1 - q]);

        Floats guards = caller.read(workspaces[q]);
        guards.erase(guards.begin() + guard, guards.end() - guard);
        CHECK(guards == Floats(2 * guard, 7));
    }
}

} // namespace gpuconv::test
