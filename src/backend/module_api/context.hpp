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

/// `CUresult` and `hipError_t`, which agree on these numbers. Other values occur.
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

struct Geometry {
    unsigned groups;
    unsigned threads;
    unsigned sharedBytes;
};

/// One GPU, through its vendor's calls.
class Context {
public:
    /// What a thread's calls go to: the handle of a context, or the number of a device.
    using Id = std::uintptr_t;

    Context() = default;
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    virtual ~Context() = default;

    /// Throws unless `status` is success. `action` completes "CUDA could not ...".
    virtual void check(Status status, std::string_view action) const = 0;

    /// As in `Device`.
    virtual std::string compilerName() const = 0;
    virtual std::string compilerIdentity() const = 0;
    virtual Binary compile(const KernelSource& source) const = 0;

    /// The most threads of one launch, in all of its work-groups together.
    virtual std::int64_t threadsPerLaunch() const { return std::numeric_limits<std::int64_t>::max(); }

    virtual Id id() const = 0;
    virtual Status getCurrent(Id& id) const = 0;
    virtual Status setCurrent(Id id) const = 0;
    virtual Status exchangeCaptureMode(CaptureMode& mode) const = 0;

    // The rest needs this context to be current.

    virtual Status allocate(Address& address, std::size_t bytes) const = 0;
    virtual Status measureMemory(std::size_t& free, std::size_t& total) const = 0;

    /// It first waits for the work on all streams.
    virtual Status free(Address address) const = 0;

    virtual Status allocatePinned(void*& pointer, std::size_t bytes) const = 0;
    virtual Status freePinned(void* pointer) const = 0;

    /// A stream that does not wait for the default one.
    virtual Status createStream(StreamHandle& stream) const = 0;
    virtual Status destroyStream(StreamHandle stream) const = 0;
    virtual Status synchronize(StreamHandle stream) const = 0;

    /// The number of the capture that a stream is in, or 0.
    virtual Status findCapture(StreamHandle stream, std::uint64_t& capture) const = 0;

    /// A number that no other stream ever has, if the driver gives one. The stream is not being captured.
    virtual std::optional<std::uint64_t> uniqueId(StreamHandle /*stream*/) const { return std::nullopt; }

    /// Has `release(data)` called, on a thread that may not call the driver, once the graph that the stream
    /// is captured in and all its instances are gone. A driver that cannot tell never calls it.
    virtual Status callAfterGraph(StreamHandle /*stream*/, void (* /*release*/)(void*),
                                  void* /*data*/) const {
        return Status::Success;
    }

    /// An event that takes no time stamps.
    virtual Status createEvent(EventHandle& event) const = 0;
    virtual Status destroyEvent(EventHandle event) const = 0;
    virtual Status recordEvent(EventHandle event, StreamHandle stream) const = 0;
    virtual Status followEvent(EventHandle event, StreamHandle stream) const = 0;
    virtual Status waitForEvent(EventHandle event) const = 0;

    virtual Status startUpload(std::span<const std::byte> from, Address to, StreamHandle stream) const = 0;
    virtual Status startDownload(Address from, std::span<std::byte> to, StreamHandle stream) const = 0;
    virtual Status startCopy(Address from, Address to, std::size_t bytes, StreamHandle stream) const = 0;

    virtual ModuleHandle loadModule(const Binary& binary) const = 0;
    virtual Status unloadModule(ModuleHandle module) const = 0;

    /// A module's kernel, ready to launch. Throws `KernelRejected` if it cannot have what `source` asks for.
    virtual FunctionHandle function(ModuleHandle module, const KernelSource& source) const = 0;
    virtual Status launch(FunctionHandle function, Geometry geometry, void** arguments,
                          StreamHandle stream) const = 0;
};

/// Throws the error for a status other than success. `reason` is the vendor's words for it.
[[noreturn]] void failWith(Status status, std::string_view vendor, std::string_view action,
                           std::string_view reason);

/// Whether a kernel has faulted, after which every call in its context fails.
bool isFatal(Status status);

/// Makes a context current on this thread for a scope, and leaves the caller's as it was. In a forked child
/// it throws `InvalidState`.
class ContextScope {
public:
    explicit ContextScope(const Context& context) : ContextScope(context, context.id()) {}

    /// `id` is that of a context which shares the memory and the kernels of `context`.
    ContextScope(const Context& context, Context::Id id);

    ContextScope(const ContextScope&) = delete;
    ContextScope& operator=(const ContextScope&) = delete;
    ~ContextScope();

private:
    const Context& context_;
    Context::Id id_;
    Context::Id previous_ = 0;
};

/// A `ContextScope` for calls that allocate, free or wait. While any thread captures a graph, the driver
/// would otherwise refuse them, and spoil the capture.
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

/// For destructors: calls `release` in a `BlockingScope`. Failures are dropped. They mean that the device is
/// lost or the driver has shut down, and either way the resource goes with it; or that it is a parent
/// process's.
template <class Release>
void releaseIn(const Context& context, const Release& release) noexcept {
    try {
        const BlockingScope scope(context);
        release();
    } catch (const Error&) { // NOLINT(bugprone-empty-catch)
    }
}

} // namespace gpuconv::backend::module_api
