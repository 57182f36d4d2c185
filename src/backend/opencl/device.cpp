#include "backend/opencl/device.hpp"

#include "backend/host_state.hpp"
#include "backend/opencl/description.hpp"
#include "backend/opencl/kernel.hpp"
#include "backend/opencl/memory.hpp"
#include "backend/resources.hpp"
#include "ir/kernel.hpp"
#include "support/integers.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gpuconv::backend::opencl {

namespace {

/// The compiler options that all kernels of a device share. `-w` stops PoCL from printing a count of
/// warnings. `GPUCONV_PTX` enables inline PTX, which NVIDIA's compiler accepts.
///
/// `GPUCONV_SLOW_FMA` replaces `fma` with `mad`. A device with no fused multiply-add of floats would emulate
/// `fma` in software, which takes minutes to compile.
///
/// `GPUCONV_INTEL_LANES` requires subgroups of 16 on Intel GPUs where that is the smallest size. The compiler
/// would otherwise choose 32, which halves each thread's registers.
std::string buildOptionsFor(cl_device_id device) {
    const bool fuses =
        (deviceProperty<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_FMA) != 0;
    return fmt::format("-cl-std=CL1.2 -w{}{}{}", isNvidia(device) ? " -DGPUCONV_PTX" : "",
                       fuses ? "" : " -DGPUCONV_SLOW_FMA",
                       leastIntelLanes(device) == 16 ? " -DGPUCONV_INTEL_LANES=16" : "");
}

/// The compiler options for one kernel. On NVIDIA's GPUs they cap the registers of a thread, or the compiler
/// would not leave room for as many resident work-groups as the planner counts on. A multiprocessor has 4
/// warp schedulers, each with 512 registers per lane, which it hands out in multiples of 8.
std::string buildOptionsFor(cl_device_id device, const KernelSource& source) {
    if (!isNvidia(device) || !source.ir) {
        return buildOptionsFor(device);
    }
    const std::int64_t warpsPerScheduler =
        ceilDivide(ceilDivide(source.threads, 32) * source.ir->residentGroups, 4);
    return fmt::format("{} -cl-nv-maxrregcount={}", buildOptionsFor(device),
                       std::min<std::int64_t>(512 / warpsPerScheduler / 8 * 8, 255));
}

} // namespace

OpenClDevice::OpenClDevice(Owned<cl_context> context, cl_device_id device)
    : context_(std::move(context)), id_(device), limits_(describe(device).target.limits),
      queue_(context_.get(), device), allocationQueue_(context_.get(), device),
      buildsInParallel_(platformText(id_, CL_PLATFORM_NAME) != "Oclgrind"),
      isPocl_(platformText(id_, CL_PLATFORM_NAME) == "Portable Computing Language"),
      takesBinaries_(!isPocl_ && platformText(id_, CL_PLATFORM_NAME) != "Apple") {}

std::unique_ptr<Memory> OpenClDevice::allocate(std::int64_t bytes) {
    const std::string action =
        fmt::format("allocate {} bytes on a device with {}, and at most {} in one buffer", bytes,
                    limits_.memoryBytes, limits_.allocationBytes);
    auto memory =
        std::make_unique<OpenClMemory>(create(action, loader().createBuffer, context(), CL_MEM_READ_WRITE,
                                              static_cast<std::size_t>(bytes), nullptr));

    // Drivers put off allocating until a buffer's first use. Writing a byte forces that now, because
    // `enqueue` must not allocate.
    const std::byte zero{};
    const cl_int status = loader().enqueueWriteBuffer(allocationQueue_.handle(), memory->buffer(), CL_TRUE, 0,
                                                      1, &zero, 0, nullptr, nullptr);
    check(status, action);
    allocationQueue_.finish(action);
    return memory;
}

/// OpenCL has no call that pins memory, but a GPU's driver pins a buffer made with `CL_MEM_ALLOC_HOST_PTR`.
/// The result is such a buffer, mapped.
std::shared_ptr<std::byte> OpenClDevice::allocatePinned(std::int64_t bytes) {
    if (isCpu(id_) || bytes > limits_.allocationBytes) {
        return Device::allocatePinned(bytes);
    }
    const std::string action = fmt::format("pin {} bytes of host memory", bytes);
    const auto size = static_cast<std::size_t>(bytes);
    const std::shared_ptr buffer =
        create(action, loader().createBuffer, context(), CL_MEM_ALLOC_HOST_PTR, size, nullptr);
    const std::shared_ptr queue = retain(loader().retainCommandQueue, allocationQueue_.handle());

    cl_int status = CL_SUCCESS;
    void* const mapped =
        loader().enqueueMapBuffer(queue.get(), buffer.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size, 0,
                                  nullptr, nullptr, &status);
    check(status, action);
    return {static_cast<std::byte*>(mapped), [buffer, queue](void* pinned) {
                if (hasInheritedDrivers()) {
                    return;
                }
                loader().enqueueUnmapMemObject(queue.get(), buffer.get(), pinned, 0, nullptr, nullptr);
                loader().finish(queue.get());
            }};
}

std::string OpenClDevice::compilerName() {
    return fmt::format("{}, driver {}", platformText(id_, CL_PLATFORM_NAME),
                       deviceText(id_, CL_DRIVER_VERSION));
}

std::string OpenClDevice::compilerIdentity() {
    if (!takesBinaries_) {
        return {};
    }
    return fmt::format("{}; {}; {}; {}; {}; {}", platformText(id_, CL_PLATFORM_NAME),
                       platformText(id_, CL_PLATFORM_VERSION), deviceText(id_, CL_DEVICE_NAME),
                       deviceText(id_, CL_DEVICE_VERSION), deviceText(id_, CL_DRIVER_VERSION),
                       buildOptionsFor(id_));
}

Binary OpenClDevice::compile(const KernelSource& source) {
    requireWithin(source, limits_);
    const HostStateScope scope;
    const auto turn = takeTurnToBuild();
    const Owned<cl_program> program = programOfText(source.text);
    build(program.get(), source);
    return takesBinaries_ ? binaryOf(program.get()) : source.text;
}

std::unique_ptr<Kernel> OpenClDevice::load(const KernelSource& source, const Binary& binary) {
    const HostStateScope scope;
    const auto turn = takeTurnToBuild();
    Owned<cl_program> program = takesBinaries_ ? programOfBinary(binary) : programOfText(binary);
    build(program.get(), source);
    return std::make_unique<OpenClKernel>(std::move(program), id_, source);
}

/// Uses the program that was just built instead of reloading its binary, so that a driver which cannot reload
/// its own binaries still works.
std::unique_ptr<Kernel> OpenClDevice::compileAndLoad(const KernelSource& source, Binary* binary) {
    requireWithin(source, limits_);
    const HostStateScope scope;
    const auto turn = takeTurnToBuild();
    Owned<cl_program> program = programOfText(source.text);
    build(program.get(), source);
    if (binary != nullptr) {
        *binary = takesBinaries_ ? binaryOf(program.get()) : source.text;
    }
    return std::make_unique<OpenClKernel>(std::move(program), id_, source);
}

Owned<cl_program> OpenClDevice::programOfText(const std::string& text) const {
    const char* start = text.c_str();
    return create("make a program", loader().createProgramWithSource, context(), 1U, &start, nullptr);
}

Owned<cl_program> OpenClDevice::programOfBinary(const Binary& binary) const {
    const std::size_t bytes = binary.size();
    const auto* data = reinterpret_cast<const unsigned char*>(binary.data());
    return create("load a binary", loader().createProgramWithBinary, context(), 1U, &id_, &bytes, &data,
                  nullptr);
}

std::unique_lock<std::mutex> OpenClDevice::takeTurnToBuild() {
    return buildsInParallel_ ? std::unique_lock<std::mutex>() : std::unique_lock(buildMutex_);
}

void OpenClDevice::build(cl_program program, const KernelSource& source) const {
    const std::string options = buildOptionsFor(id_, source);
    cl_int status = CL_BUILD_PROGRAM_FAILURE;
    for (int tries = isPocl_ ? 5 : 1; tries > 0 && status == CL_BUILD_PROGRAM_FAILURE; --tries) {
        status = loader().buildProgram(program, 1, &id_, options.c_str(), nullptr, nullptr);
    }
    if (status == CL_BUILD_PROGRAM_FAILURE) {
        failToCompile("the OpenCL compiler",
                      queryText(loader().getProgramBuildInfo, program, id_, CL_PROGRAM_BUILD_LOG));
    }
    check(status, "build a program");
}

Binary OpenClDevice::binaryOf(cl_program program) const {
    // OpenCL returns a binary for each device of the context. The program was built only for this device, so
    // the longest is the one wanted.
    const auto sizes = queryArray<std::size_t>(loader().getProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    std::vector<Binary> binaries(sizes.size());
    std::vector<char*> places(sizes.size());
    for (std::size_t i = 0; i < sizes.size(); ++i) {
        binaries[i].resize(sizes[i]);
        places[i] = binaries[i].data();
    }
    check(loader().getProgramInfo(program, CL_PROGRAM_BINARIES, places.size() * sizeof(char*),
                                  static_cast<void*>(places.data()), nullptr),
          "read a binary");
    return std::move(*std::ranges::max_element(binaries, {}, &Binary::size));
}

} // namespace gpuconv::backend::opencl
