#include "backend/opencl/device.hpp"

#include "backend/opencl/host_state.hpp"
#include "support/fail.hpp"

#include <array>
#include <mutex>

namespace gpuconv::backend::opencl {

namespace {

/// Without -w, PoCL prints a count of warnings.
constexpr const char* buildOptions = "-cl-std=CL1.2 -w";

struct OpenClMemory final : Memory {
    explicit OpenClMemory(Owned<cl_mem> handle) : handle(std::move(handle)) {}

    Owned<cl_mem> handle;
};

cl_mem bufferOf(const Binding& binding) {
    return static_cast<const OpenClMemory*>(binding.memory)->handle.get();
}

class OpenClKernel final : public Kernel {
public:
    OpenClKernel(Owned<cl_program> program, const KernelSource& source)
        : program_(std::move(program)),
          handle_(create(fmt::format("find the kernel {}", source.name), loader().createKernel,
                         program_.get(), source.name.c_str())),
          threads_(source.threads) {}

    /// The arguments are state of the kernel, so calls must not overlap.
    void launch(cl_command_queue queue, const Launch& launch) const {
        cl_uint argument = 0;
        for (const Binding& binding : launch.bindings) {
            cl_mem buffer = bufferOf(binding);
            const cl_long offset = binding.byteOffset;
            check(
                loader().setKernelArg(handle_.get(), argument++, sizeof(cl_mem), static_cast<void*>(&buffer)),
                "bind a buffer");
            check(loader().setKernelArg(handle_.get(), argument++, sizeof(cl_long), &offset),
                  "bind an offset");
        }

        for (const cl_long scalar : launch.scalars) {
            check(loader().setKernelArg(handle_.get(), argument++, sizeof scalar, &scalar), "bind a number");
        }

        const std::size_t items = static_cast<std::size_t>(launch.groups) * threads_;
        check(loader().enqueueNdRangeKernel(queue, handle_.get(), 1, nullptr, &items, &threads_, 0, nullptr,
                                            nullptr),
              "launch a kernel");
        launched_ = true;
    }

    bool launched() const { return launched_; }

private:
    Owned<cl_program> program_;
    Owned<cl_kernel> handle_;
    std::size_t threads_;
    mutable bool launched_ = false;
};

Owned<cl_context> createContext(cl_platform_id platform, cl_device_id device) {
    const std::array<cl_context_properties, 3> properties{
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform), 0};
    return create("make a context", loader().createContext, properties.data(), 1U, &device, nullptr, nullptr);
}

class OpenClDevice final : public Device, public Queue {
public:
    explicit OpenClDevice(cl_device_id device)
        : device_(device), platform_(deviceProperty<cl_platform_id>(device, CL_DEVICE_PLATFORM)),
          context_(createContext(platform_, device)),
          queue_(create("make a queue", loader().createCommandQueue, context_.get(), device, 0U)),
          isCpu_(isCpu(device)), buildsInParallel_(platformText(CL_PLATFORM_NAME) != "Oclgrind") {}

    /// A CPU driver's threads must not still be at work when the process exits.
    ~OpenClDevice() override { loader().finish(queue_.get()); }

    std::unique_ptr<Memory> allocate(std::int64_t bytes) override {
        const std::string action =
            fmt::format("allocate {} bytes on a device with {}, and at most {} in one buffer", bytes,
                        deviceProperty<cl_ulong>(device_, CL_DEVICE_GLOBAL_MEM_SIZE),
                        deviceProperty<cl_ulong>(device_, CL_DEVICE_MAX_MEM_ALLOC_SIZE));
        return std::make_unique<OpenClMemory>(create(action, loader().createBuffer, context_.get(),
                                                     CL_MEM_READ_WRITE, static_cast<std::size_t>(bytes),
                                                     nullptr));
    }

    Queue& queue() override { return *this; }
    std::unique_ptr<Queue> createQueue() override { fail(ErrorCode::Unsupported, "there is one queue"); }

    void upload(std::span<const std::byte> from, Binding to) override {
        if (!from.empty()) {
            check(loader().enqueueWriteBuffer(queue_.get(), bufferOf(to), CL_TRUE, to.byteOffset, from.size(),
                                              from.data(), 0, nullptr, nullptr),
                  "copy to the device");
        }
    }

    void download(Binding from, std::span<std::byte> to) override {
        if (!to.empty()) {
            check(loader().enqueueReadBuffer(queue_.get(), bufferOf(from), CL_TRUE, from.byteOffset,
                                             to.size(), to.data(), 0, nullptr, nullptr),
                  "copy from the device");
        }
    }

    std::string compilerIdentity() override {
        return fmt::format("{}; {}; {}; {}; {}; {}", platformText(CL_PLATFORM_NAME),
                           platformText(CL_PLATFORM_VERSION), deviceText(device_, CL_DEVICE_NAME),
                           deviceText(device_, CL_DEVICE_VERSION), deviceText(device_, CL_DRIVER_VERSION),
                           buildOptions);
    }

    Binary compile(const KernelSource& source) override {
        const HostStateScope scope;
        const auto turn = takeTurnToBuild();
        const char* text = source.text.c_str();
        const Owned<cl_program> program =
            create("make a program", loader().createProgramWithSource, context_.get(), 1U, &text, nullptr);
        build(program.get(), source.name);

        // The context has one device, so the program has one binary.
        std::size_t bytes = 0;
        check(loader().getProgramInfo(program.get(), CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, nullptr),
              "read the size of a binary");
        Binary binary(bytes, '\0');
        char* data = binary.data();
        check(loader().getProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof(char*),
                                      static_cast<void*>(&data), nullptr),
              "read a binary");
        return binary;
    }

    std::unique_ptr<Kernel> load(const KernelSource& source, const Binary& binary) override {
        const HostStateScope scope;
        const auto turn = takeTurnToBuild();
        const std::size_t bytes = binary.size();
        const auto* data = reinterpret_cast<const unsigned char*>(binary.data());
        Owned<cl_program> program = create("load a binary", loader().createProgramWithBinary, context_.get(),
                                           1U, &device_, &bytes, &data, nullptr);
        build(program.get(), source.name);
        return std::make_unique<OpenClKernel>(std::move(program), source);
    }

    void enqueue(std::span<const Launch> launches) override {
        const std::scoped_lock lock(enqueueMutex_);
        bool firstLaunch = false;
        for (const Launch& launch : launches) {
            const auto& kernel = *static_cast<const OpenClKernel*>(launch.kernel);
            firstLaunch |= !kernel.launched();
            kernel.launch(queue_.get(), launch);
        }
        check(loader().flush(queue_.get()), "start the enqueued work");

        // PoCL compiles once more at a kernel's first launch, on its own threads, and crashes if the process
        // exits meanwhile.
        if (isCpu_ && firstLaunch) {
            wait();
        }
    }

    void wait() override { check(loader().finish(queue_.get()), "finish the enqueued work"); }

private:
    std::string platformText(cl_platform_info property) const {
        return queryText(loader().getPlatformInfo, platform_, property);
    }

    std::unique_lock<std::mutex> takeTurnToBuild() {
        return buildsInParallel_ ? std::unique_lock<std::mutex>() : std::unique_lock(buildMutex_);
    }

    void build(cl_program program, const std::string& name) const {
        const cl_int status = loader().buildProgram(program, 1, &device_, buildOptions, nullptr, nullptr);
        if (status == CL_BUILD_PROGRAM_FAILURE) {
            fail(ErrorCode::CompileFailed, "the OpenCL compiler rejected the kernel {}:\n{}", name,
                 queryText(loader().getProgramBuildInfo, program, device_, CL_PROGRAM_BUILD_LOG));
        }
        check(status, "build a program");
    }

    cl_device_id device_;
    cl_platform_id platform_;
    Owned<cl_context> context_;
    Owned<cl_command_queue> queue_;
    bool isCpu_;
    bool buildsInParallel_; ///< The standard promises it, but Oclgrind crashes.
    std::mutex buildMutex_;
    std::mutex enqueueMutex_;
};

} // namespace

std::unique_ptr<Device> openDevice(cl_device_id device) {
    return std::make_unique<OpenClDevice>(device);
}

} // namespace gpuconv::backend::opencl
