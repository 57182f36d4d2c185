#include "backend/backend.hpp"
#include "backend/reference/checked_memory.hpp"
#include "backend/reference/interpreter.hpp"
#include "support/fail.hpp"
#include "support/named_targets.hpp"

#include <mutex>

namespace gpuconv::backend {
namespace {

using reference::CheckedMemory;

struct InterpretedKernel : Kernel {
    explicit InterpretedKernel(std::shared_ptr<const ir::Kernel> code) : code(std::move(code)) {}

    std::shared_ptr<const ir::Kernel> code;
};

const CheckedMemory& memoryOf(Binding binding) {
    return static_cast<const CheckedMemory&>(*binding.memory);
}

/// A queue that does its work on the calling thread, before `enqueue` returns. The lock keeps the calls of
/// different threads in sequence, as a real queue would.
class ReferenceQueue : public Queue {
public:
    void upload(std::span<const std::byte> from, Binding to) override {
        const std::scoped_lock lock(mutex_);
        std::ranges::copy(from, memoryOf(to).write(to.byteOffset, std::ssize(from)));
    }

    void download(Binding from, std::span<std::byte> to) override {
        const std::scoped_lock lock(mutex_);
        std::copy_n(memoryOf(from).read(from.byteOffset), to.size(), to.begin());
    }

    void enqueue(std::span<const Launch> launches) override {
        const std::scoped_lock lock(mutex_);
        for (const Launch& launch : launches) {
            // A real device needs memory even for a buffer that its kernel never touches.
            if (std::ranges::count(launch.bindings, nullptr, &Binding::memory) > 0) {
                fail(ErrorCode::DriverFailed, "a launch has a buffer without memory");
            }
            reference::interpret(*static_cast<const InterpretedKernel*>(launch.kernel)->code, launch);
        }
    }

    void wait() override {}

private:
    std::mutex mutex_;
};

class ReferenceDevice : public Device {
public:
    std::unique_ptr<Memory> allocate(std::int64_t bytes) override {
        try {
            return std::make_unique<CheckedMemory>(bytes);
        } catch (const std::bad_alloc&) {
            fail(ErrorCode::OutOfMemory, "the host has no room for {} bytes", bytes);
        }
    }

    Queue& queue() override { return queue_; }
    std::unique_ptr<Queue> createQueue() override { return std::make_unique<ReferenceQueue>(); }

    std::string compilerIdentity() override { return {}; }

    /// Lists a kernel's declared ranges and the bounds of its loops. The interpreter checks them, but they
    /// are not in the text, so kernels of the same text may differ in them.
    std::string variantOf(const KernelSource& source) override {
        std::string ranges;
        for (const ir::Instruction& instruction : source.ir->code) {
            if (instruction.declared) {
                ranges += fmt::format("{} {} ", instruction.declared->low, instruction.declared->high);
            } else if (instruction.op == ir::Op::Loop) {
                ranges += fmt::format("{} ", instruction.integer);
            }
        }
        return ranges;
    }

    Binary compile(const KernelSource& /*source*/) override { return {}; }

    std::unique_ptr<Kernel> load(const KernelSource& source, const Binary& /*binary*/) override {
        return std::make_unique<InterpretedKernel>(source.ir);
    }

private:
    ReferenceQueue queue_;
};

/// Describes the one reference device. It poses as a large GPU, so that it checks the plans that such a GPU
/// would run.
std::vector<Description> list() {
    Target target = namedTarget("sm_90");
    target.limits.memoryBytes = target.limits.allocationBytes = std::int64_t{8} << 30;
    return {{"checking interpreter", DeviceKind::Interpreter, target}};
}

} // namespace

Backend referenceBackend() {
    return {"reference", list,
            [](int /*index*/) -> std::unique_ptr<Device> { return std::make_unique<ReferenceDevice>(); }};
}

} // namespace gpuconv::backend
