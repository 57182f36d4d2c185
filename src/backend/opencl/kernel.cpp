#include "backend/opencl/kernel.hpp"

#include "backend/opencl/memory.hpp"
#include "backend/resources.hpp"
#include "ir/kernel.hpp"
#include "support/fail.hpp"

#include <algorithm>

namespace gpuconv::backend::opencl {

namespace {

/// For each of the kernel's buffers in device memory, the flags that it must not have: `CL_MEM_READ_ONLY` if
/// the kernel writes it, and `CL_MEM_WRITE_ONLY` if the kernel reads it.
std::vector<cl_mem_flags> forbiddenFlagsOf(const ir::Kernel& kernel) {
    std::vector<cl_mem_flags> flags;
    for (int number = 0; number < std::ssize(kernel.buffers); ++number) {
        const auto loadsIt = [&](const ir::Instruction& instruction) {
            return instruction.op == ir::Op::Load && instruction.buffer == number;
        };
        if (const ir::Buffer& buffer = kernel.buffers[number]; !buffer.isShared()) {
            flags.push_back((buffer.written ? CL_MEM_READ_ONLY : 0) |
                            (std::ranges::any_of(kernel.code, loadsIt) ? CL_MEM_WRITE_ONLY : 0));
        }
    }
    return flags;
}

} // namespace

OpenClKernel::OpenClKernel(Owned<cl_program> program, cl_device_id device, const KernelSource& source)
    : program_(std::move(program)),
      handle_(create(fmt::format("find the kernel {}", source.name), loader().createKernel, program_.get(),
                     source.name.c_str())),
      threads_(source.threads), forbiddenFlags_(forbiddenFlagsOf(*source.ir)) {
    const auto info = loader().getKernelWorkGroupInfo;

    // The local memory that the driver reports for a kernel includes the driver's own overhead, and rusticl
    // 22.3 reports double. So if it does not fit, the kernel is allowed what it asked for, scaled by
    // `room / used`.
    const auto used =
        static_cast<std::int64_t>(query<cl_ulong>(info, handle_.get(), device, CL_KERNEL_LOCAL_MEM_SIZE));
    const auto room = static_cast<std::int64_t>(deviceProperty<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE));
    if (used > room) {
        requireSharedBytes(source, source.sharedBytes * room / used);
    }

    // The thread limit is not checked on NVIDIA's driver. It may report 256 for any kernel, though its
    // compiler fits the registers to the required work-group size.
    if (!isNvidia(device)) {
        requireThreads(source, query<std::size_t>(info, handle_.get(), device, CL_KERNEL_WORK_GROUP_SIZE));
    }
}

void OpenClKernel::checkAccess(const Launch& launch) const {
    for (std::size_t i = 0; i < launch.bindings.size(); ++i) {
        if (const cl_mem_flags clash = memoryOf(launch.bindings[i]).flags() & forbiddenFlags_.at(i)) {
            const bool isReadOnly = clash == CL_MEM_READ_ONLY;
            fail(ErrorCode::InvalidArgument, "the plan {} a buffer that is {}; make it CL_MEM_READ_WRITE",
                 isReadOnly ? "writes" : "reads", isReadOnly ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY");
        }
    }
}

void OpenClKernel::launch(cl_command_queue queue, const Launch& launch) const {
    cl_uint count = 0;
    const auto append = [&]<class T>(T value) {
        // NOLINTNEXTLINE(bugprone-sizeof-expression): a buffer is passed by its handle
        check(loader().setKernelArg(handle_.get(), count++, sizeof(T), static_cast<void*>(&value)),
              "set a kernel's argument");
    };

    const std::scoped_lock lock(argumentsMutex_);
    for (const Binding& binding : launch.bindings) {
        append(memoryOf(binding).buffer());
        append(cl_long{binding.byteOffset});
    }
    for (const cl_long scalar : launch.scalars) {
        append(scalar);
    }

    const std::size_t items = static_cast<std::size_t>(launch.groups) * threads_;
    check(loader().enqueueNdRangeKernel(queue, handle_.get(), 1, nullptr, &items, &threads_, 0, nullptr,
                                        nullptr),
          "launch a kernel");
    wasLaunched_ = true;
}

} // namespace gpuconv::backend::opencl
