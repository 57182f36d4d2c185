#include "backend/cuda/context.hpp"

#include "backend/cuda/compiler.hpp"
#include "backend/cuda/description.hpp"
#include "backend/resources.hpp"
#include "support/fail.hpp"

#include <bit>

namespace gpuconv::backend::cuda {

namespace {

int architectureOf(DeviceHandle device) {
    return 10 * attributeOf(device, DeviceAttribute::ComputeCapabilityMajor) +
           attributeOf(device, DeviceAttribute::ComputeCapabilityMinor);
}

class CudaContext final : public module_api::Context {
public:
    /// `handle` releases the context, if it is ours to release.
    CudaContext(std::shared_ptr<OpaqueContext> handle, DeviceHandle device)
        : handle_(std::move(handle)), options_{.architecture = architectureOf(device)},
          identity_(cuda::compilerIdentity(options_)), limits_(describe(device).target.limits) {}

    void check(Status status, std::string_view action) const override { cuda::check(status, action); }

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

    Status isCapturing(StreamHandle stream, bool& capturing) const override {
        CaptureStatus capture = CaptureStatus::None;
        const Status status = api_.streamIsCapturing(stream, &capture);
        capturing = capture != CaptureStatus::None;
        return status;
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
            int driverVersion = 0;
            check(api_.driverGetVersion(&driverVersion), "read the driver's version");
            fail(ErrorCode::DriverFailed,
                 "the driver for CUDA {} could not load a kernel from NVRTC {}: {}{}",
                 versionText(driverVersion), versionText(compilerVersion()), explain(status),
                 driverVersion < compilerVersion() ? "; update the driver, or use an older NVRTC" : "");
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
        requireResource(source, "threads", source.threads, attribute(FunctionAttribute::MaxThreadsPerBlock));
        requireResource(source, "bytes of shared memory", source.sharedBytes,
                        limits_.sharedBytes - attribute(FunctionAttribute::SharedSizeBytes));

        // More than 48 KB has to be asked for.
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

std::shared_ptr<const module_api::Context> primaryContext(DeviceHandle device) {
    ContextHandle context = nullptr;
    check(driver().devicePrimaryCtxRetain(&context, device), "open the device's primary context");
    const auto release = [device](ContextHandle) { driver().devicePrimaryCtxRelease(device); };
    return std::make_shared<CudaContext>(std::shared_ptr<OpaqueContext>(context, release), device);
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

bool isStreamOf(const module_api::Context& context, StreamHandle stream) {
    const module_api::BlockingScope scope(context);
    ContextHandle owner = nullptr;
    check(driver().streamGetCtx(stream, &owner), "find the given stream's context");
    return std::bit_cast<module_api::Context::Id>(owner) == context.id();
}

} // namespace gpuconv::backend::cuda
