#include "backend/backend.hpp"

#include "reverse_kernel.hpp"
#include "runtime/kernel_cache.hpp"
#include "support/fixtures.hpp"

#include <algorithm>
#include <array>
#include <cfenv>
#include <numeric>

namespace gpuconv::test {

namespace {

using backend::Binding;
using backend::Launch;

constexpr int groups = 3;

std::vector<float> ramp(int size) {
    std::vector<float> values(size);
    std::iota(values.begin(), values.end(), 0.0F);
    return values;
}

std::vector<float> reversedRamp(int length, int addend) {
    std::vector<float> values(groups * length);
    for (int i = 0; i < groups * length; ++i) {
        const int start = i - i % length;
        values[i] = static_cast<float>(start + length - 1 - i % length + addend);
    }
    return values;
}

/// Runs a reverse kernel on a ramp, between two places at odd offsets in one allocation.
std::vector<float> runReverse(backend::Device& device, const backend::Kernel& kernel, int length) {
    std::vector<float> values = ramp(groups * length);
    const std::int64_t bytes = 4 * std::ssize(values);
    const auto memory = device.allocate(2 * bytes + 12);
    const std::array<Binding, 2> bindings{{{memory.get(), 4}, {memory.get(), bytes + 12}}};

    device.queue().upload(std::as_bytes(std::span(values)), bindings[0]);
    device.queue().enqueue(std::array{Launch{&kernel, groups, bindings}});
    device.queue().download(bindings[1], std::as_writable_bytes(std::span(values)));
    return values;
}

std::unique_ptr<backend::Kernel> build(backend::Device& device, const backend::KernelSource& source) {
    return device.load(source, device.compile(source));
}

void checkContract(const backend::Backend& backend) {
    std::unique_ptr<backend::Device> device;
    if (!isPresent([&] { device = backend.open(0); })) {
        return;
    }
    const Target target = backend.list().front().target;
    const backend::KernelSource small = reverseKernel(target.dialect, 100, 7);

    SECTION("all of the shared memory can be used") {
        const int length = static_cast<int>(std::min<std::int64_t>(target.limits.sharedBytes, 256 << 10) / 4);
        const auto kernel = build(*device, reverseKernel(target.dialect, length, 1));
        CHECK(runReverse(*device, *kernel, length) == reversedRamp(length, 1));
    }

    SECTION("launches run in order, each with its own arguments") {
        const auto kernel = build(*device, small);
        std::vector<float> values = ramp(groups * 100);
        const auto first = device->allocate(4 * std::ssize(values));
        const auto second = device->allocate(4 * std::ssize(values));
        const std::array<Binding, 2> there{{{first.get()}, {second.get()}}};
        const std::array<Binding, 2> back{{{second.get()}, {first.get()}}};

        device->queue().upload(std::as_bytes(std::span(values)), there[0]);
        device->queue().enqueue(std::array{Launch{kernel.get(), groups, there},
                                           Launch{kernel.get(), groups, back},
                                           Launch{kernel.get(), groups, there}});
        device->queue().wait();
        device->queue().download(there[1], std::as_writable_bytes(std::span(values)));
        CHECK(values == reversedRamp(100, 3 * 7));
    }

    SECTION("a binary from the disk runs on a device opened later") {
        const ScratchFolder folder;
        runtime::KernelCache(*device, folder.path()).get(small);
        REQUIRE(folder.files().size() == 1);

        const backend::Binary binary = device->compile(small);
        device = backend.open(0);
        CHECK(runReverse(*device, *device->load(small, binary), 100) == reversedRamp(100, 7));
        CHECK(runReverse(*device, *runtime::KernelCache(*device, folder.path()).get(small), 100) ==
              reversedRamp(100, 7));
    }

    SECTION("threads compile at once") {
        const auto kernels =
            onThreads(4, [&](int i) { return build(*device, reverseKernel(target.dialect, 100, i)); });
        for (int i = 0; i < 4; ++i) {
            CHECK(runReverse(*device, *kernels[i], 100) == reversedRamp(100, i));
        }
    }

    SECTION("a kernel and its input may go while in flight, and memory may outlive the device") {
        std::vector<float> values = ramp(groups * 100);
        auto kernel = build(*device, small);
        auto input = device->allocate(4 * std::ssize(values));
        const auto output = device->allocate(4 * std::ssize(values));
        const std::array<Binding, 2> bindings{{{input.get()}, {output.get()}}};

        device->queue().upload(std::as_bytes(std::span(values)), bindings[0]);
        device->queue().enqueue(std::array{Launch{kernel.get(), groups, bindings}});
        kernel.reset();
        input.reset();
        device->queue().download(bindings[1], std::as_writable_bytes(std::span(values)));
        device.reset();
        CHECK(values == reversedRamp(100, 7));
    }

    SECTION("the rounding mode is left as found") {
        std::fesetround(FE_TOWARDZERO);
        build(*device, small);
        const int mode = std::fegetround();
        std::fesetround(FE_TONEAREST);
        CHECK(mode == FE_TOWARDZERO);
    }

    SECTION("failures are named, and leave the device usable") {
        checkFails([&] { device->compile({.name = "broken", .text = "noSuchType x;"}); },
                   ErrorCode::CompileFailed, "noSuchType");
        checkFails([&] { device->allocate(std::int64_t{1} << 50); }, ErrorCode::OutOfMemory,
                   "1125899906842624");
        checkFails([&] { backend.open(1000); }, ErrorCode::DeviceUnavailable, "1000");
        CHECK_THROWS_AS(device->load(small, std::string(4096, 'x')), Error);
        CHECK(runReverse(*device, *build(*device, small), 100) == reversedRamp(100, 7));
    }
}

void checkThreadsShareAKernel(const backend::Backend& backend) {
    std::unique_ptr<backend::Device> device;
    if (!isPresent([&] { device = backend.open(0); })) {
        return;
    }
    const auto kernel = build(*device, reverseKernel(backend.list().front().target.dialect, 100, 7));

    const std::vector<int> faults = onThreads(4, [&](int) {
        int count = 0;
        for (int round = 0; round < 50; ++round) {
            count += runReverse(*device, *kernel, 100) != reversedRamp(100, 7);
        }
        return count;
    });
    CHECK(std::ranges::max(faults) == 0);
}

} // namespace

TEST_CASE("A CUDA device keeps the back-end contract", "[cuda]") {
    checkContract(backend::cudaBackend());
}

TEST_CASE("An OpenCL device keeps the back-end contract", "[opencl]") {
    checkContract(backend::openClBackend());
}

TEST_CASE("Threads share a kernel on a CUDA device", "[cuda][threads]") {
    checkThreadsShareAKernel(backend::cudaBackend());
}

TEST_CASE("Threads share a kernel on an OpenCL device", "[opencl][threads]") {
    checkThreadsShareAKernel(backend::openClBackend());
}

} // namespace gpuconv::test
