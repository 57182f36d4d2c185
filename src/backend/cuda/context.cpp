#include "backend/cuda/context.hpp"

#include "backend/cuda/compiler.hpp"
#include "backend/cuda/description.hpp"
#include "backend/cuda/nvrtc.hpp"
#include "backend/fork.hpp"
#include "backend/resources.hpp"
#include "support/fail.hpp"

#include <bit>
#include <map>
#include <mutex>

namespace gpuconv::backend::cuda {

namespace {

CompileOptions optionsFor(DeviceHandle device) {
    CompileOptions options{.architecture = 10 * attributeOf(device, DeviceAttribute::ComputeCapabilityMajor) +
                                           attributeOf(device, DeviceAttribute::ComputeCapabilityMinor)};
    check(driver().driverGetVersion(&options.driverVersion), "read the driver's version");
    return options;
}

ComputeMode computeModeOf(DeviceHandle device) {
    return static_cast<ComputeMode>(attributeOf(device, DeviceAttribute::ComputeMode));
}

ContextHandle retainPrimaryContext(DeviceHandle device) {
    ContextHandle context = nullptr;
    const Status status = driver().devicePrimaryCtxRetain(&context, device);
    if (status != Status::Success && status != Status::OutOfMemory &&
        computeModeOf(device) == ComputeMode::ExclusiveProcess) {
        fail(ErrorCode::DeviceUnavailable, "the GPU is in exclusive mode, and busy with another process: {}",
             explain(status));
    }
    check(status, "open the device's primary context");
    return context;
}

class CudaContext final : public module_api::Context {
public:
    /// The deleter of `handle` releases a primary context, and does nothing for a borrowed one.
    CudaContext(std::shared_ptr<OpaqueContext> handle, DeviceHandle device)
        : handle_(std::move(handle)), options_(optionsFor(device)),
          identity_(cuda::compilerIdentity(options_)), limits_(describe(device).target.limits) {}

    void check(Status status, std::string_view action) const override { cuda::check(status, action); }

    std::string compilerName() const override { return cuda::compilerName(options_); }
    std::string compilerIdentity() const override { return identity_; }

    Binary compile(const KernelSource& source) const override {
        requireWithin(source, limits_);
        return cuda::compile(source.text, options_).binary;
    }

    Id id() const override { return std::bit_cast<Id>(handle_.get()); }

    Status getCurrent(Id& id) const override {
        ContextHandle current = nullptr;
        const Status status = api_.ctxGetCurrent(&current);
        id = std::bit_cast<Id>(current);
        return status;
    }

    Status setCurrent(Id id) const override { return api_.ctxSetCurrent(std::bit_cast<ContextHandle>(id)); }

    Status exchangeCaptureMode(CaptureMode& mode) const override {
        return api_.threadExchangeStreamCaptureMode(&mode);
    }

    Status allocate(Address& address, std::size_t bytes) const override {
        return api_.memAlloc(&address, bytes);
    }

    Status measureMemory(std::size_t& free, std::size_t& total) const override {
        return api_.memGetInfo(&free, &total);
    }

    Status free(Address address) const override { return api_.memFree(address); }

    Status allocatePinned(void*& pointer, std::size_t bytes) const override {
        return api_.memAllocHost(&pointer, bytes);
    }

    Status freePinned(void* pointer) const override { return api_.memFreeHost(pointer); }

    Status createStream(StreamHandle& stream) const override {
        return api_.streamCreate(&stream, nonBlockingStream);
    }

    Status destroyStream(StreamHandle stream) const override { return api_.streamDestroy(stream); }

    Status findCapture(StreamHandle stream, std::uint64_t& capture) const override {
        CaptureStatus state = CaptureStatus::None;
        std::uint64_t id = 0;
        const Status status = api_.streamGetCaptureInfo(stream, &state, &id);
        capture = state == CaptureStatus::None ? 0 : id + 1;
        return status;
    }

    std::optional<std::uint64_t> uniqueId(StreamHandle stream) const override {
        unsigned long long id = 0;
        if (api_.streamGetId == nullptr || api_.streamGetId(stream, &id) != Status::Success) {
            return std::nullopt;
        }
        return id;
    }

    Status callAfterGraph(StreamHandle stream, void (*release)(void*), void* data) const override {
        if (api_.graphRetainUserObject == nullptr) {
            return Status::Success;
        }
        CaptureStatus state = CaptureStatus::None;
        GraphHandle graph = nullptr;
        UserObjectHandle object = nullptr;
        Status status = api_.streamGetCapturedGraph(stream, &state, nullptr, &graph, nullptr, nullptr);
        if (status != Status::Success || state != CaptureStatus::Active) {
            release(data); // The capture has failed, so there will be no graph.
            return status;
        }
        status = api_.userObjectCreate(&object, data, release, 1, noDestructorSync);
        return status == Status::Success ? api_.graphRetainUserObject(graph, object, 1, moveUserObject)
                                         : status;
    }

    Status createEvent(EventHandle& event) const override { return api_.eventCreate(&event, untimedEvent); }
    Status destroyEvent(EventHandle event) const override { return api_.eventDestroy(event); }
    Status waitForEvent(EventHandle event) const override { return api_.eventSynchronize(event); }

    Status recordEvent(EventHandle event, StreamHandle stream) const override {
        return api_.eventRecord(event, stream);
    }

    Status followEvent(EventHandle event, StreamHandle stream) const override {
        return api_.streamWaitEvent(stream, event, 0);
    }

    Status synchronize(StreamHandle stream) const override { return api_.streamSynchronize(stream); }

    Status startUpload(std::span<const std::byte> from, Address to, StreamHandle stream) const override {
        return api_.memcpyHtoDAsync(to, from.data(), from.size(), stream);
    }

    Status startDownload(Address from, std::span<std::byte> to, StreamHandle stream) const override {
        return api_.memcpyDtoHAsync(to.data(), from, to.size(), stream);
    }

    Status startCopy(Address from, Address to, std::size_t bytes, StreamHandle stream) const override {
        return api_.memcpyDtoDAsync(to, from, bytes, stream);
    }

    ModuleHandle loadModule(const Binary& binary) const override {
        ModuleHandle module = nullptr;
        const Status status = api_.moduleLoadData(&module, binary.c_str());
        if (status != Status::Success && status != Status::OutOfMemory && !module_api::isFatal(status)) {
            fail(ErrorCode::DriverFailed, "the driver for CUDA {} could not load a kernel from {}: {}",
                 versionText(options_.driverVersion), compilerName(), explain(status));
        }
        check(status, "load a kernel");
        return module;
    }

    Status unloadModule(ModuleHandle module) const override { return api_.moduleUnload(module); }

    FunctionHandle function(ModuleHandle module, const KernelSource& source) const override {
        FunctionHandle function = nullptr;
        check(api_.moduleGetFunction(&function, module, source.name.c_str()),
              fmt::format("find the kernel {}", source.name));

        const auto attribute = [&](FunctionAttribute which) {
            int value = 0;
            check(api_.funcGetAttribute(&value, which, function), "read a kernel's attribute");
            return value;
        };
        requireThreads(source, attribute(FunctionAttribute::MaxThreadsPerBlock));
        requireSharedBytes(source, limits_.sharedBytes - attribute(FunctionAttribute::SharedSizeBytes));

        // A kernel must opt in to more than 48 KB of dynamic shared memory.
        check(api_.funcSetAttribute(function, FunctionAttribute::MaxDynamicSharedSizeBytes,
                                    static_cast<int>(source.sharedBytes)),
              "give a kernel its shared memory");
        return function;
    }

    Status launch(FunctionHandle function, module_api::Geometry geometry, void** arguments,
                  StreamHandle stream) const override {
        return api_.launchKernel(function, geometry.groups, 1, 1, geometry.threads, 1, 1,
                                 geometry.sharedBytes, stream, arguments, nullptr);
    }

private:
    const Driver& api_ = driver();
    std::shared_ptr<OpaqueContext> handle_;
    CompileOptions options_;
    std::string identity_;
    DeviceLimits limits_;
};

} // namespace

void requireUsable(DeviceHandle device) {
    if (computeModeOf(device) == ComputeMode::Prohibited) {
        fail(ErrorCode::DeviceUnavailable, "the GPU's compute mode is \"prohibited\"; nvidia-smi sets it");
    }
    const CompileOptions options = optionsFor(device);
    nvrtcFor(options.architecture, options.driverVersion);
}

std::shared_ptr<const module_api::Context> primaryContext(DeviceHandle device) {
    // A GPU has one `Context` object at a time. What a graph keeps alive may outlive the `Device`, and only a
    // later call in the same `Context` releases it, so a device that is opened again must get that object.
    static std::mutex mutex;
    static std::map<DeviceHandle, std::weak_ptr<const module_api::Context>> opened;
    const std::scoped_lock lock(mutex);
    if (auto known = opened[device].lock()) {
        return known;
    }

    requireUsable(device);
    ContextHandle context = retainPrimaryContext(device);
    const auto release = [device](ContextHandle) {
        if (!hasInheritedDrivers()) {
            driver().devicePrimaryCtxRelease(device);
        }
    };
    auto made = std::make_shared<CudaContext>(std::shared_ptr<OpaqueContext>(context, release), device);
    opened[device] = made;
    return made;
}

std::shared_ptr<const module_api::Context> borrowedContext(ContextHandle context) {
    return std::make_shared<CudaContext>(std::shared_ptr<OpaqueContext>(context, [](ContextHandle) {}),
                                         deviceOf(context));
}

DeviceHandle deviceOf(ContextHandle context) {
    DeviceHandle device = 0;
    check(driver().ctxPushCurrent(context), "make the given context current");
    const Status status = driver().ctxGetDevice(&device);
    check(driver().ctxPopCurrent(&context), "put the current context back");
    check(status, "find the given context's device");
    return device;
}

std::optional<module_api::Context::Id> homeOf(const module_api::Context& context, StreamHandle stream,
                                              bool isPrimary) {
    using Id = module_api::Context::Id;
    constexpr std::uintptr_t lastDefaultStream = 2; // Null, `CU_STREAM_LEGACY` and `CU_STREAM_PER_THREAD`.
    const auto isOnThisGpu = [&](Id other) {
        return deviceOf(std::bit_cast<ContextHandle>(other)) ==
               deviceOf(std::bit_cast<ContextHandle>(context.id()));
    };

    Id home = 0;
    if (reinterpret_cast<std::uintptr_t>(stream) > lastDefaultStream) {
        const module_api::BlockingScope scope(context);
        ContextHandle owner = nullptr;
        check(driver().streamGetCtx(stream, &owner), "find the given stream's context");
        home = std::bit_cast<Id>(owner);
    } else {
        refuseInheritedDrivers();
        check(context.getCurrent(home), "read the current context");
        if (!isPrimary || home == 0 || home == context.id() || !isOnThisGpu(home)) {
            return context.id();
        }
    }
    if (home == context.id()) {
        return home;
    }
    if (!isPrimary || driver().streamGetGreenCtx == nullptr || !isOnThisGpu(home)) {
        return std::nullopt;
    }

    const module_api::BlockingScope scope(context, home);
    GreenContextHandle green = nullptr;
    check(driver().streamGetGreenCtx(stream, &green), "find the given stream's green context");
    return green != nullptr ? std::optional(home) : std::nullopt;
}

} // namespace gpuconv::backend::cuda
