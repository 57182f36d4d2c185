#include "backend/cuda/device.hpp"

#include "backend/cuda/compiler.hpp"
#include "backend/cuda/context.hpp"
#include "support/fail.hpp"

#include <algorithm>
#include <array>
#include <mutex>

namespace gpuconv::backend::cuda {

namespace {

DevicePointer addressOf(const Binding& binding) {
    return binding.memory->address() + static_cast<DevicePointer>(binding.byteOffset);
}

class CudaMemory final : public Memory {
public:
    CudaMemory(std::shared_ptr<const Context> context, std::int64_t bytes) : context_(std::move(context)) {
        const ContextScope scope(*context_);
        const Status status = driver().memAlloc(&pointer_, static_cast<std::size_t>(bytes));
        if (status == Status::OutOfMemory) {
            std::size_t free = 0;
            std::size_t total = 0;
            check(driver().memGetInfo(&free, &total), "read the free memory");
            fail(ErrorCode::OutOfMemory, "CUDA could not allocate {} bytes: {} of the device's {} are free",
                 bytes, free, total);
        }
        check(status, "allocate memory");
    }

    CudaMemory(const CudaMemory&) = delete;
    CudaMemory& operator=(const CudaMemory&) = delete;
    ~CudaMemory() override {
        context_->releaseWhenIdle([this] { driver().memFree(pointer_); });
    }

    std::uint64_t space() const override { return 1; }
    std::uint64_t address() const override { return pointer_; }

private:
    std::shared_ptr<const Context> context_;
    DevicePointer pointer_ = 0;
};

class Module {
public:
    Module(std::shared_ptr<const Context> context, const Binary& binary) : context_(std::move(context)) {
        const ContextScope scope(*context_);
        const Status status = driver().moduleLoadData(&handle_, binary.c_str());
        if (status != Status::Success && status != Status::OutOfMemory) {
            int driverVersion = 0;
            check(driver().driverGetVersion(&driverVersion), "read the driver's version");
            fail(ErrorCode::DriverFailed,
                 "the driver for CUDA {} could not load a kernel from NVRTC {}: {}{}",
                 versionText(driverVersion), versionText(compilerVersion()), explain(status),
                 driverVersion < compilerVersion() ? "; update the driver, or use an older NVRTC" : "");
        }
        check(status, "load a kernel");
    }

    Module(const Module&) = delete;
    Module& operator=(const Module&) = delete;
    ~Module() {
        context_->releaseWhenIdle([this] { driver().moduleUnload(handle_); });
    }

    ModuleHandle handle() const { return handle_; }

private:
    std::shared_ptr<const Context> context_;
    ModuleHandle handle_ = nullptr;
};

class CudaKernel final : public Kernel {
public:
    CudaKernel(const std::shared_ptr<const Context>& context, const KernelSource& source,
               const Binary& binary)
        : module_(context, binary), threads_(source.threads),
          sharedBytes_(static_cast<int>(source.sharedBytes)) {
        const ContextScope scope(*context);
        check(driver().moduleGetFunction(&function_, module_.handle(), source.name.c_str()),
              fmt::format("find the kernel {}", source.name));

        // More than 48 KB has to be asked for.
        check(
            driver().funcSetAttribute(function_, FunctionAttribute::MaxDynamicSharedSizeBytes, sharedBytes_),
            fmt::format("give the kernel {} {} bytes of shared memory", source.name, sharedBytes_));

        int maxThreads = 0;
        check(driver().funcGetAttribute(&maxThreads, FunctionAttribute::MaxThreadsPerBlock, function_),
              "read a kernel's thread limit");
        if (threads_ > maxThreads) {
            fail(ErrorCode::LimitExceeded, "the kernel {} needs {} threads, but as compiled it can have {}",
                 source.name, threads_, maxThreads);
        }
    }

    /// The context must be current.
    void launch(const Launch& launch, StreamHandle stream) const {
        std::array<std::uint64_t, maxBindings + maxScalars> values{};
        std::ranges::copy(launch.scalars,
                          std::ranges::transform(launch.bindings, values.begin(), addressOf).out);
        std::array<void*, maxBindings + maxScalars> parameters{};
        std::ranges::transform(values, parameters.begin(), [](std::uint64_t& value) { return &value; });
        check(driver().launchKernel(function_, static_cast<unsigned>(launch.groups), 1, 1, threads_, 1, 1,
                                    sharedBytes_, stream, parameters.data(), nullptr),
              "launch a kernel");
    }

private:
    Module module_;
    FunctionHandle function_ = nullptr;
    int threads_;
    int sharedBytes_;
};

int architectureOf(DeviceHandle device) {
    return 10 * attributeOf(device, DeviceAttribute::ComputeCapabilityMajor) +
           attributeOf(device, DeviceAttribute::ComputeCapabilityMinor);
}

class CudaDevice final : public Device, public Queue {
public:
    explicit CudaDevice(DeviceHandle device)
        : options_{.architecture = architectureOf(device)}, identity_(cuda::compilerIdentity(options_)),
          context_(std::make_shared<const Context>(device)) {}

    std::unique_ptr<Memory> allocate(std::int64_t bytes) override {
        return std::make_unique<CudaMemory>(context_, bytes);
    }

    Queue& queue() override { return *this; }
    std::unique_ptr<Queue> createQueue() override { fail(ErrorCode::Unsupported, "there is one queue"); }

    void upload(std::span<const std::byte> from, Binding to) override {
        const ContextScope scope(*context_);
        check(driver().memcpyHtoD(addressOf(to), from.data(), from.size()), "copy to the device");
    }

    void download(Binding from, std::span<std::byte> to) override {
        const ContextScope scope(*context_);
        check(driver().memcpyDtoH(to.data(), addressOf(from), to.size()), "copy from the device");
    }

    std::string compilerIdentity() override { return identity_; }

    Binary compile(const KernelSource& source) override {
        return cuda::compile(source.text, options_).binary;
    }

    std::unique_ptr<Kernel> load(const KernelSource& source, const Binary& binary) override {
        return std::make_unique<CudaKernel>(context_, source, binary);
    }

    void enqueue(std::span<const Launch> launches) override {
        const ContextScope scope(*context_);
        const std::scoped_lock lock(enqueueMutex_);
        for (const Launch& launch : launches) {
            static_cast<const CudaKernel*>(launch.kernel)->launch(launch, legacyStream);
        }
    }

    void wait() override {
        const ContextScope scope(*context_);
        check(driver().streamSynchronize(legacyStream), "finish the enqueued work");
    }

private:
    CompileOptions options_;
    std::string identity_;
    std::shared_ptr<const Context> context_;
    std::mutex enqueueMutex_;
};

} // namespace

std::unique_ptr<Device> openDevice(DeviceHandle device) {
    return std::make_unique<CudaDevice>(device);
}

} // namespace gpuconv::backend::cuda
