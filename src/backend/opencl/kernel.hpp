#pragma once

#include "backend/backend.hpp"
#include "backend/opencl/loader.hpp"

#include <atomic>
#include <mutex>

namespace gpuconv::backend::opencl {

class OpenClKernel final : public Kernel {
public:
    /// Takes the kernel from a built program. Throws `KernelRejected` if it needs more threads or local
    /// memory than the device can give it.
    OpenClKernel(Owned<cl_program> program, cl_device_id device, const KernelSource& source);

    /// Throws `InvalidArgument` if a buffer's flags forbid what the kernel does with it.
    void checkAccess(const Launch& launch) const;

    void launch(cl_command_queue queue, const Launch& launch) const;

    bool wasLaunched() const { return wasLaunched_; }

private:
    Owned<cl_program> program_;
    Owned<cl_kernel> handle_;
    std::size_t threads_;
    std::vector<cl_mem_flags> forbiddenFlags_; ///< For each binding, the flags that its buffer must not have.

    /// Held from setting the arguments to enqueueing the launch, because a `cl_kernel` has one set of
    /// arguments for all queues.
    mutable std::mutex argumentsMutex_;

    mutable std::atomic<bool> wasLaunched_ = false;
};

} // namespace gpuconv::backend::opencl
