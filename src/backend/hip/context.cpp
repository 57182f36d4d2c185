#include "backend/hip/context.hpp"

#include "backend/hip/compiler.hpp"
#include "backend/hip/status.hpp"
#include "backend/module_api/memory.hpp"
#include "backend/resources.hpp"

#include <limits>

namespace gpuconv::backend::hip {

namespace {

using namespace module_api;

static_assert(static_cast<int>(CaptureMode::Relaxed) == hipStreamCaptureModeRelaxed);
static_assert(static_cast<int>(Status::OutOfMemory) == static_cast<int>(hipErrorOutOfMemory));
static_assert(static_cast<int>(Status::IllegalAddress) == static_cast<int>(hipErrorIllegalAddress));

hipStream_t native(StreamHandle stream) {
    return reinterpret_cast<hipStream_t>(stream);
}

hipModule_t native(ModuleHandle module) {
    return reinterpret_cast<hipModule_t>(module);
}

hipEvent_t native(EventHandle event) {
    return reinterpret_cast<hipEvent_t>(event);
}

/// The driver calls for one GPU, through HIP. It does not override `callAfterGraph`, because ROCm 5.2 has no
/// user objects to report that a graph is destroyed. So the memory and the kernels that a graph uses stay
/// alive until the process ends.
class HipContext final : public Context {
public:
    HipContext(int device, const DeviceLimits& limits)
        : limits_(limits), architecture_(architectureOf(device)),
          identity_(hip::compilerIdentity(architecture_)) {
        hip::check(findContext(id_, device), "open the device");
    }

    void check(Status status, std::string_view action) const override { hip::check(status, action); }

    std::string compilerName() const override { return hip::compilerName(); }
    std::string compilerIdentity() const override { return identity_; }

    Binary compile(const KernelSource& source) const override {
        requireWithin(source, limits_);
        return hip::compile(source.text, architecture_);
    }

    /// AMD's GPUs count a grid's threads in 32 bits.
    std::int64_t threadsPerLaunch() const override { return std::numeric_limits<std::uint32_t>::max(); }

    Id id() const override { return id_; }
    Status getCurrent(Id& id) const override { return statusOf(getCurrentContext(id)); }
    Status setCurrent(Id id) const override { return statusOf(setCurrentContext(id)); }

    Status exchangeCaptureMode(CaptureMode& mode) const override {
        auto exchanged = static_cast<hipStreamCaptureMode>(mode);
        const Status status = statusOf(api_.threadExchangeStreamCaptureMode(&exchanged));
        mode = static_cast<CaptureMode>(exchanged);
        return status;
    }

    Status allocate(Address& address, std::size_t bytes) const override {
        void* pointer = nullptr;
        const Status status = statusOf(api_.malloc(&pointer, bytes));
        address = reinterpret_cast<std::uintptr_t>(pointer);
        return status;
    }

    Status measureMemory(std::size_t& free, std::size_t& total) const override {
        return statusOf(api_.memGetInfo(&free, &total));
    }

    Status free(Address address) const override { return statusOf(api_.free(pointerTo(address))); }

    Status allocatePinned(void*& pointer, std::size_t bytes) const override {
        return statusOf(api_.hostMalloc(&pointer, bytes, 0));
    }

    Status freePinned(void* pointer) const override { return statusOf(api_.hostFree(pointer)); }

    Status createStream(StreamHandle& stream) const override {
        hipStream_t created = nullptr;
        const Status status = statusOf(api_.streamCreateWithFlags(&created, hipStreamNonBlocking));
        stream = reinterpret_cast<StreamHandle>(created);
        return status;
    }

    Status destroyStream(StreamHandle stream) const override {
        // HIP does not promise that `hipFree` waits for the work of a destroyed stream, so finish that work
        // now.
        synchronize(stream);
        return statusOf(api_.streamDestroy(native(stream)));
    }

    Status findCapture(StreamHandle stream, std::uint64_t& capture) const override {
        // The default stream cannot be captured.
        hipStreamCaptureStatus state = hipStreamCaptureStatusNone;
        unsigned long long id = 0;
        const hipError_t error =
            stream == nullptr ? hipSuccess : api_.streamGetCaptureInfo(native(stream), &state, &id);
        capture = state == hipStreamCaptureStatusNone ? 0 : id + 1;
        return statusOf(error);
    }

    Status createEvent(EventHandle& event) const override {
        hipEvent_t created = nullptr;
        const Status status = statusOf(api_.eventCreateWithFlags(&created, hipEventDisableTiming));
        event = reinterpret_cast<EventHandle>(created);
        return status;
    }

    Status destroyEvent(EventHandle event) const override {
        return statusOf(api_.eventDestroy(native(event)));
    }

    Status recordEvent(EventHandle event, StreamHandle stream) const override {
        return statusOf(api_.eventRecord(native(event), native(stream)));
    }

    Status followEvent(EventHandle event, StreamHandle stream) const override {
        return statusOf(api_.streamWaitEvent(native(stream), native(event), 0));
    }

    Status waitForEvent(EventHandle event) const override {
        return statusOf(api_.eventSynchronize(native(event)));
    }

    Status synchronize(StreamHandle stream) const override {
        return statusOf(api_.streamSynchronize(native(stream)));
    }

    Status startUpload(std::span<const std::byte> from, Address to, StreamHandle stream) const override {
        return statusOf(
            api_.memcpyAsync(pointerTo(to), from.data(), from.size(), hipMemcpyHostToDevice, native(stream)));
    }

    Status startDownload(Address from, std::span<std::byte> to, StreamHandle stream) const override {
        return statusOf(
            api_.memcpyAsync(to.data(), pointerTo(from), to.size(), hipMemcpyDeviceToHost, native(stream)));
    }

    Status startCopy(Address from, Address to, std::size_t bytes, StreamHandle stream) const override {
        return statusOf(
            api_.memcpyAsync(pointerTo(to), pointerTo(from), bytes, hipMemcpyDeviceToDevice, native(stream)));
    }

    ModuleHandle loadModule(const Binary& binary) const override {
        hipModule_t module = nullptr;
        hip::check(api_.moduleLoadData(&module, binary.c_str()), "load a kernel from " + identity_);
        return reinterpret_cast<ModuleHandle>(module);
    }

    Status unloadModule(ModuleHandle module) const override {
        return statusOf(api_.moduleUnload(native(module)));
    }

    FunctionHandle function(ModuleHandle module, const KernelSource& source) const override {
        hipFunction_t function = nullptr;
        hip::check(api_.moduleGetFunction(&function, native(module), source.name.c_str()),
                   "find the kernel " + source.name);

        int threads = 0;
        hip::check(api_.funcGetAttribute(&threads, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function),
                   "read a kernel's thread limit");
        requireThreads(source, threads);
        hip::check(grantSharedMemory(function, static_cast<int>(source.sharedBytes)),
                   "give a kernel its shared memory");
        return reinterpret_cast<FunctionHandle>(function);
    }

    Status launch(FunctionHandle function, Geometry geometry, void** arguments,
                  StreamHandle stream) const override {
        return statusOf(api_.moduleLaunchKernel(reinterpret_cast<hipFunction_t>(function), geometry.groups, 1,
                                                1, geometry.threads, 1, 1, geometry.sharedBytes,
                                                native(stream), arguments, nullptr));
    }

private:
    const Runtime& api_ = runtime();
    DeviceLimits limits_;
    std::string architecture_;
    std::string identity_;
    Id id_ = 0;
};

} // namespace

std::shared_ptr<const Context> openContext(int device, const DeviceLimits& limits) {
    return std::make_shared<HipContext>(device, limits);
}

} // namespace gpuconv::backend::hip
