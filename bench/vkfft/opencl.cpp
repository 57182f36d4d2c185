#include "vkfft/gpu.hpp"
#include "vkfft/multiply_source.hpp"

#include <fmt/format.h>

#include <array>

namespace gpuconv::bench::vkfft {

namespace {

constexpr std::string_view multiplyKernel = R"(
typedef {} Complex;
kernel void multiply(global const Complex* inputs, global const Complex* kernels, global Complex* products) {{
    uint group = get_group_id(0);
    uint thread = get_local_id(0);
    {}
}}
)";

void check(cl_int status, std::string_view action) {
    if (status != CL_SUCCESS) {
        throw std::runtime_error(fmt::format("OpenCL could not {}: status {}", action, status));
    }
}

/// Calls a function whose last parameter takes a status, and owns the handle that it gives.
template <class Handle, class Create, class... Arguments>
auto create(cl_int (*release)(Handle*), Create function, Arguments... arguments) {
    cl_int status = CL_SUCCESS;
    Handle* handle = function(arguments..., &status);
    check(status, "make an object");
    return std::shared_ptr<Handle>(handle, release);
}

template <class Handle>
using Shared = std::shared_ptr<std::remove_pointer_t<Handle>>;

cl_device_id findDevice(const std::string& name) {
    constexpr cl_uint most = 64;
    std::array<cl_platform_id, most> platforms{};
    cl_uint count = 0;
    check(clGetPlatformIDs(most, platforms.data(), &count), "list its platforms");

    std::string others;
    for (cl_platform_id platform : std::span(platforms).first(std::min(count, most))) {
        std::array<cl_device_id, most> devices{};
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, most, devices.data(), nullptr);
        for (cl_device_id device : std::span(devices.begin(), std::ranges::find(devices, nullptr))) {
            std::array<char, 1024> text{};
            clGetDeviceInfo(device, CL_DEVICE_NAME, text.size() - 1, text.data(), nullptr);
            if (name == text.data()) {
                return device;
            }
            others += std::string(" \"") + text.data() + '"';
        }
    }
    throw std::runtime_error("OpenCL has no device named " + name + ", only" + others);
}

class OpenclGpu final : public Gpu {
public:
    explicit OpenclGpu(const std::string& name)
        : device_(findDevice(name)),
          ownContext_(create(clReleaseContext, clCreateContext, nullptr, 1, &device_, nullptr, nullptr)),
          context_(ownContext_.get()),
          ownQueue_(create(clReleaseCommandQueue, clCreateCommandQueue, context_, device_, 0)),
          queue_(ownQueue_.get()) {
        check(clGetDeviceInfo(device_, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                              static_cast<void*>(&platform_), nullptr),
              "name the platform");
    }

    VkFFTConfiguration configuration() override {
        return {.platform = &platform_, .device = &device_, .context = &context_};
    }

    VkFFTLaunchParams launchParameters() override { return {.commandQueue = &queue_}; }

    Memory allocate(std::uint64_t bytes) override {
        const auto memory =
            create(clReleaseMemObject, clCreateBuffer, context_, CL_MEM_READ_WRITE, bytes, nullptr);
        return {memory.get(), bytes, memory};
    }

    void write(const Memory& memory, std::uint64_t offset, std::span<const std::byte> host) override {
        check(clEnqueueWriteBuffer(queue_, memory.handle, CL_TRUE, offset, host.size(), host.data(), 0,
                                   nullptr, nullptr),
              "write");
    }

    void read(const Memory& memory, std::uint64_t offset, std::span<std::byte> host) override {
        check(clEnqueueReadBuffer(queue_, memory.handle, CL_TRUE, offset, host.size(), host.data(), 0,
                                  nullptr, nullptr),
              "read");
    }

    void copyFromStart(const Memory& memory, std::uint64_t offset, std::uint64_t bytes) override {
        check(
            clEnqueueCopyBuffer(queue_, memory.handle, memory.handle, 0, offset, bytes, 0, nullptr, nullptr),
            "copy");
    }

    Work multiplier(const Row& row, const Memory& input, const Memory& kernels,
                    const Memory& product) override {
        const MultiplySource source(row);
        const std::string text =
            fmt::format(multiplyKernel, row.isDouble() ? "double2" : "float2", source.body);
        const char* start = text.c_str();
        const auto program =
            create(clReleaseProgram, clCreateProgramWithSource, context_, 1, &start, nullptr);
        check(clBuildProgram(program.get(), 1, &device_, "", nullptr, nullptr), "compile the multiply");

        const auto kernel = create(clReleaseKernel, clCreateKernel, program.get(), "multiply");
        cl_uint index = 0;
        for (const Memory* memory : {&input, &kernels, &product}) {
            check(clSetKernelArg(kernel.get(), index++, sizeof(cl_mem),
                                 static_cast<const void*>(&memory->handle)),
                  "set an argument");
        }
        return [this, kernel, groups = source.groups] {
            const std::size_t local = MultiplySource::threads;
            const std::size_t global = groups * local;
            check(clEnqueueNDRangeKernel(queue_, kernel.get(), 1, nullptr, &global, &local, 0, nullptr,
                                         nullptr),
                  "launch the multiply");
        };
    }

    double milliseconds(const Work& work) override {
        check(clFinish(queue_), "finish");
        return hostMilliseconds([&] {
            work();
            check(clFinish(queue_), "finish the timed work");
        });
    }

private:
    // VkFFT keeps pointers to the bare handles.
    cl_platform_id platform_ = nullptr;
    cl_device_id device_;
    Shared<cl_context> ownContext_;
    cl_context context_;
    Shared<cl_command_queue> ownQueue_;
    cl_command_queue queue_;
};

} // namespace

std::unique_ptr<Gpu> openGpu(int /*ordinal*/, const std::string& name) {
    return std::make_unique<OpenclGpu>(name);
}

} // namespace gpuconv::bench::vkfft
