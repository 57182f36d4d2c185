#pragma once

#include "backend/backend.hpp"

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

/// What CUDA and HIP have in common: one address space, streams that can be captured, and kernels that are
/// loaded from modules.
namespace gpuconv::backend::module_api {

using Address = std::uint64_t;
using StreamHandle = struct OpaqueStream*;
using ModuleHandle = struct OpaqueModule*;
using FunctionHandle = struct OpaqueFunction*;
using EventHandle = struct OpaqueEvent*;

/// The result of a driver call: a `CUresult` or a `hipError_t`, which agree on these numbers. A driver may
/// also return values that are not listed here.
enum class Status : int {
    Success = 0,
    InvalidValue = 1,
    OutOfMemory = 2,
    NotInitialized = 3,
    EccUncorrectable = 214,
    IllegalAddress = 700,
    LaunchTimeout = 702,
    Assert = 710,
    HardwareStackError = 714,
    IllegalInstruction = 715,
    MisalignedAddress = 716,
    InvalidAddressSpace = 717,
    InvalidProgramCounter = 718,
    LaunchFailed = 719,
};

/// `CUstreamCaptureMode` and `hipStreamCaptureMode`.
enum class CaptureMode : int { Global = 0, ThreadLocal = 1, Relaxed = 2 };

/// The size of a one-dimensional launch. `threads` and `sharedBytes` are per work-group.
struct Geometry {
    unsigned groups;
    unsigned threads;
    unsigned sharedBytes;
};

/// The driver calls for one GPU. CUDA and HIP each implement this interface, and share the memory, queue and
/// kernel classes that are built on it.
class Context {
public:
    /// Identifies a context to the driver, so that a thread can make it current. It is a context's handle on
    /// NVIDIA's GPUs, and a device's number on AMD's.
    using Id = std::uintptr_t;

    Context() = default;
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    virtual ~Context() = default;

    /// Throws unless `status` is success. `action` completes "CUDA could not ...".
    virtual void check(Status status, std::string_view action) const = 0;

    /// These three implement the members of `backend::Device` that have the same names.
    virtual std::string compilerName() const = 0;
    virtual std::string compilerIdentity() const = 0;
    virtual Binary compile(const KernelSource& source) const = 0;

    /// The most threads that one launch may have, in all of its work-groups together.
    virtual std::int64_t threadsPerLaunch() const { return std::numeric_limits<std::int64_t>::max(); }

    virtual Id id() const = 0;
    virtual Status getCurrent(Id& id) const = 0;
    virtual Status setCurrent(Id id) const = 0;
    virtual Status exchangeCaptureMode(CaptureMode& mode) const = 0;

    // The members below need this context to be current on the calling thread.

    virtual Status allocate(Address& address, std::size_t bytes) const = 0;
    virtual Status measureMemory(std::size_t& free, std::size_t& total) const = 0;

    /// Waits for the work on all streams, and then frees device memory.
    virtual Status free(Address address) const = 0;

    virtual Status allocatePinned(void*& pointer, std::size_t bytes) const = 0;
    virtual Status freePinned(void* pointer) const = 0;

    /// Creates a non-blocking stream: one that does not synchronise with the default stream.
    virtual Status createStream(StreamHandle& stream) const = 0;
    virtual Status destroyStream(StreamHandle stream) const = 0;
    virtual Status synchronize(StreamHandle stream) const = 0;

    /// Sets `capture` to a number that identifies the graph capture that the stream is in, or to 0 if it is
    /// not being captured.
    virtual Status findCapture(StreamHandle stream, std::uint64_t& capture) const = 0;

    /// A number that no other stream will ever have, if the driver provides one. The stream must not be in a
    /// graph capture.
    virtual std::optional<std::uint64_t> uniqueId(StreamHandle /*stream*/) const { return std::nullopt; }

    /// Arranges for `release(data)` to be called once the graph that the stream is being captured in, and all
    /// instances of that graph, are destroyed. The call comes on a thread that must not use the driver. If
    /// the driver cannot report the end of a graph, `release` is never called.
    virtual Status callAfterGraph(StreamHandle /*stream*/, void (* /*release*/)(void*),
                                  void* /*data*/) const {
        return Status::Success;
    }

    /// Creates an event with timing disabled.
    virtual Status createEvent(EventHandle& event) const = 0;
    virtual Status destroyEvent(EventHandle event) const = 0;
    virtual Status recordEvent(EventHandle event, StreamHandle stream) const = 0;

    /// Makes later work on the stream wait for the event. The host does not wait.
    virtual Status followEvent(EventHandle event, StreamHandle stream) const = 0;

    /// Blocks the host until the event has completed.
    virtual Status waitForEvent(EventHandle event) const = 0;

    virtual Status startUpload(std::span<const std::byte> from, Address to, StreamHandle stream) const = 0;
    virtual Status startDownload(Address from, std::span<std::byte> to, StreamHandle stream) const = 0;
    virtual Status startCopy(Address from, Address to, std::size_t bytes, StreamHandle stream) const = 0;

    virtual ModuleHandle loadModule(const Binary& binary) const = 0;
    virtual Status unloadModule(ModuleHandle module) const = 0;

    /// Finds a module's kernel, and makes it ready to launch. Throws `KernelRejected` if the kernel cannot
    /// have the threads or the shared memory that `source` asks for.
    virtual FunctionHandle function(ModuleHandle module, const KernelSource& source) const = 0;
    virtual Status launch(FunctionHandle function, Geometry geometry, void** arguments,
                          StreamHandle stream) const = 0;
};

/// Throws `OutOfMemory` or `DriverFailed` for a status other than success. The message is "`vendor` could not
/// `action`: `reason`", where `reason` is the driver's description of the status.
[[noreturn]] void failWith(Status status, std::string_view vendor, std::string_view action,
                           std::string_view reason);

/// Whether the status means that a kernel has faulted, after which every call in its context fails.
bool isFatal(Status status);

/// Makes a context current on this thread for a scope, and then restores the one that was current before. In
/// a forked child the constructor throws `InvalidState`.
class ContextScope {
public:
    explicit ContextScope(const Context& context) : ContextScope(context, context.id()) {}

    /// Makes the context `id` current. It must share the memory and the kernels of `context`, as a CUDA green
    /// context shares those of the primary one.
    ContextScope(const Context& context, Context::Id id);

    ContextScope(const ContextScope&) = delete;
    ContextScope& operator=(const ContextScope&) = delete;
    ~ContextScope();

private:
    const Context& context_;
    Context::Id id_;
    Context::Id previous_ = 0;
};

/// A `ContextScope` for driver calls that allocate, free or wait, which also relaxes this thread's capture
/// mode. Without that, the driver would refuse such calls while any thread captures a graph, and invalidate
/// the capture.
class BlockingScope {
public:
    explicit BlockingScope(const Context& context) : BlockingScope(context, context.id()) {}
    BlockingScope(const Context& context, Context::Id id);

    BlockingScope(const BlockingScope&) = delete;
    BlockingScope& operator=(const BlockingScope&) = delete;
    ~BlockingScope();

private:
    const Context& context_;
    ContextScope current_;
    CaptureMode mode_ = CaptureMode::Relaxed;
};

/// Calls `release` in a `BlockingScope` and ignores failures, for use in destructors. A failure means that
/// the device is lost or the driver has shut down, and then the resource is gone too; or that this is a
/// forked child, and the resource belongs to the parent.
template <class Release>
void releaseIn(const Context& context, const Release& release) noexcept {
    try {
        const BlockingScope scope(context);
        release();
    } catch (const Error&) { // NOLINT(bugprone-empty-catch)
    }
}

} // namespace gpuconv::backend::module_api
