#pragma once

#include "support/target.hpp"

#include <gpuconv/error.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace gpuconv::ir {
struct Kernel;
}

/// What a back end provides. It knows nothing of FFTs. Every member may be called from any thread, and throws
/// `Error` on failure.
namespace gpuconv::backend {

/// An allocation. It may outlive the handle to its device, and may be destroyed while work on it is in
/// flight.
class Memory {
public:
    virtual ~Memory() = default;

    /// Two objects can overlap only if this number, which is not 0, is the same: the vendor's handle of a
    /// buffer, say, or a constant where a device has one address space.
    virtual std::uint64_t space() const { return reinterpret_cast<std::uintptr_t>(this); }

    /// Where it starts within that space.
    virtual std::uint64_t address() const { return 0; }
};

/// A place in device memory.
struct Binding {
    const Memory* memory = nullptr;
    std::int64_t byteOffset = 0;

    Binding movedBy(std::int64_t bytes) const { return {memory, byteOffset + bytes}; }
};

/// A generated kernel, in the device's dialect. It has a one-dimensional grid. Its arguments are buffers, and
/// then 64-bit integers.
///
/// CUDA and HIP: the entry is `extern "C"`, takes one pointer for each buffer, and uses dynamic shared
/// memory. OpenCL: it takes a buffer and then a `long` byte offset for each, and declares its own local
/// memory.
struct KernelSource {
    std::string name;
    std::string text;
    int threads = 1;
    std::int64_t sharedBytes = 0;
    std::shared_ptr<const ir::Kernel> ir; ///< What the text was printed from, for the interpreter.
};

/// A compiled kernel as it can be stored.
using Binary = std::string;

/// A kernel loaded on a device. The same lifetime rules hold as for `Memory`.
class Kernel {
public:
    virtual ~Kernel() = default;
};

inline constexpr std::size_t maxBindings = 33;
inline constexpr std::size_t maxScalars = 17;

struct Launch {
    const Kernel* kernel = nullptr;
    std::int64_t groups = 0;               ///< Below 2^31.
    std::span<const Binding> bindings;     ///< At most `maxBindings`.
    std::span<const std::int64_t> scalars; ///< At most `maxScalars`.
};

/// Where a queue's work goes. The work of queues with equal lanes runs in the order of the calls.
struct Lane {
    std::uint64_t stream = 0;

    /// 0 if the work is submitted. Else the number of the graph or command buffer that it is recorded in,
    /// which the caller runs later, any number of times.
    std::uint64_t recording = 0;

    bool operator==(const Lane&) const = default;
};

/// A point in a queue's work, which other queues of the device can wait for. It may outlive the queue.
class Mark {
public:
    enum class Kind {
        Exact, ///< A queue that follows it waits on the device.
        Free,  ///< It takes no call of the driver, but following it may make the host wait for the device.
    };

    virtual ~Mark() = default;
};

/// An in-order queue. The same lifetime rules hold as for `Memory`.
class Queue {
public:
    virtual ~Queue() = default;

    /// Both follow the work enqueued so far. On return the copy is complete, as any queue sees it.
    virtual void upload(std::span<const std::byte> from, Binding to) = 0;
    virtual void download(Binding from, std::span<std::byte> to) = 0;

    /// Between two allocations, after the work enqueued so far. It may only enqueue.
    virtual void copy(Binding from, Binding to, std::int64_t bytes) {
        std::vector<std::byte> onHost(bytes);
        download(from, onHost);
        upload(onHost, to);
    }

    /// Starts the launches in order, without compiling, allocating device memory or waiting. Launches of
    /// other threads do not come between them.
    virtual void enqueue(std::span<const Launch> launches) = 0;

    virtual void wait() = 0;

    // The defaults of these three suit a back end whose work is done when `enqueue` returns.

    virtual Lane lane() { return {}; }

    /// Moves a mark, or makes one, behind the work enqueued so far. Nearly every call does this, so whatever
    /// is costly is left to `follow`.
    virtual void mark(std::unique_ptr<Mark>& /*mark*/, Mark::Kind /*kind*/) {}

    /// Later work runs after the work before a mark. Calls with one mark do not overlap.
    virtual void follow(Mark& /*mark*/) {}

    /// While the queue is captured in a graph, that graph takes a share in `owner`.
    virtual void shareWithGraph(const std::shared_ptr<const void>& /*owner*/) {}
};

/// What a driver has said that a kernel can have at most. It need not say either.
struct Allowance {
    std::optional<std::int64_t> threads;
    std::optional<std::int64_t> sharedBytes;
};

/// The driver will not give a kernel the registers, threads or shared memory that it needs.
class KernelRejected : public Error {
public:
    explicit KernelRejected(const std::string& message, Allowance allowance = {})
        : Error(ErrorCode::LimitExceeded, message), allowance(allowance) {}

    Allowance allowance;
};

/// An open device.
class Device {
public:
    virtual ~Device() = default;

    /// `bytes` is positive. The start is aligned to at least 16 bytes.
    virtual std::unique_ptr<Memory> allocate(std::int64_t bytes) = 0;

    /// Host memory that copies to and from the device are fastest with.
    virtual std::shared_ptr<std::byte> allocatePinned(std::int64_t bytes) {
        const auto memory = std::make_shared<std::vector<std::byte>>(bytes);
        return {memory, memory->data()};
    }

    /// While the result lives, other libraries on this thread work in the device's context.
    virtual std::shared_ptr<void> makeCurrent() { return nullptr; }

    /// The device's own queue, and a further one.
    virtual Queue& queue() = 0;
    virtual std::unique_ptr<Queue> createQueue() = 0;

    /// For work on new memory, which need not wait for any other. It is usable during a graph's capture.
    virtual Queue& setupQueue() { return queue(); }

    /// The compiler as people are told of it; empty if there is none.
    virtual std::string compilerName() { return {}; }

    /// All that a binary depends on besides its source: compiler, version, options and architecture. Empty if
    /// binaries are not worth storing.
    virtual std::string compilerIdentity() = 0;

    /// What its kernels depend on besides their text, so that a cache tells them apart.
    virtual std::string variantOf(const KernelSource& /*source*/) { return {}; }

    /// Either may throw `KernelRejected`. The caller then plans a smaller kernel.
    virtual Binary compile(const KernelSource& source) = 0;
    virtual std::unique_ptr<Kernel> load(const KernelSource& source, const Binary& binary) = 0;

    /// Both at once. If `binary` is not null, it receives what `load` takes another time, even if the kernel
    /// is then rejected.
    virtual std::unique_ptr<Kernel> compileAndLoad(const KernelSource& source, Binary* binary) {
        const Binary compiled = compile(source);
        if (binary != nullptr) {
            *binary = compiled;
        }
        return load(source, compiled);
    }

    /// Whether one thread may compile while another allocates, copies or launches.
    virtual bool compilesBesideOtherWork() const { return true; }
};

/// A device before it is opened.
struct Description {
    std::string name;
    DeviceKind kind = DeviceKind::Gpu;
    Target target;
};

/// A back end's entry points. Its vendor's libraries are loaded by the first call.
struct Backend {
    const char* name;

    /// At least one device; else it throws `DeviceUnavailable` and says what is missing.
    std::vector<Description> (*list)();

    /// Opens the device at a position of that list.
    std::unique_ptr<Device> (*open)(int index);

    /// Throws `DeviceUnavailable` if it is plain without opening the device that `open` would fail.
    void (*requireUsable)(int index) = [](int) {};
};

Backend cudaBackend();
Backend hipBackend();
Backend vulkanBackend();
Backend openClBackend();
Backend referenceBackend();

} // namespace gpuconv::backend
