#pragma once

#include "backend/opencl/queue.hpp"

namespace gpuconv::backend::opencl {

/// One device of an OpenCL context. The context may be the caller's, and may have other devices too.
class OpenClDevice final : public Device {
public:
    OpenClDevice(Owned<cl_context> context, cl_device_id device);

    std::unique_ptr<Memory> allocate(std::int64_t bytes) override;
    std::shared_ptr<std::byte> allocatePinned(std::int64_t bytes) override;

    OpenClQueue& queue() override { return queue_; }
    std::unique_ptr<Queue> createQueue() override { return std::make_unique<OpenClQueue>(context(), id_); }

    std::string compilerName() override;
    std::string compilerIdentity() override;
    Binary compile(const KernelSource& source) override;
    std::unique_ptr<Kernel> load(const KernelSource& source, const Binary& binary) override;
    std::unique_ptr<Kernel> compileAndLoad(const KernelSource& source, Binary* binary) override;

    bool compilesBesideOtherWork() const override { return buildsInParallel_; }

    cl_context context() const { return context_.get(); }
    cl_device_id id() const { return id_; }

private:
    /// Locks `buildMutex_` if the driver cannot build in parallel, and otherwise returns an empty lock.
    std::unique_lock<std::mutex> takeTurnToBuild();

    /// These two create a program that has yet to be built.
    Owned<cl_program> programOfText(const std::string& text) const;
    Owned<cl_program> programOfBinary(const Binary& binary) const;

    /// Builds the program for this device. Throws `CompileFailed` or `KernelRejected`, with the log, if the
    /// compiler rejects it.
    void build(cl_program program, const KernelSource& source) const;
    Binary binaryOf(cl_program program) const;

    Owned<cl_context> context_;
    cl_device_id id_;
    DeviceLimits limits_;
    OpenClQueue queue_;
    OpenClQueue allocationQueue_; ///< A queue without launches, so that allocating never waits for one.

    /// Whether several threads may build programs at once. The standard allows that, but Oclgrind crashes.
    bool buildsInParallel_;

    /// Whether the driver is PoCL, where a failed build is tried again. Its cache has no lock between
    /// processes, so a build fails if another process replaces its file.
    bool isPocl_;

    /// Whether the driver can be trusted to reload its binaries. If not, the source text serves as the
    /// `Binary`, and the driver's own cache makes a second build quick. PoCL may pack a binary from cache
    /// files that another process has replaced, and loading that aborts the process. Apple's driver fails on
    /// binaries that it has made itself.
    bool takesBinaries_;
    std::mutex buildMutex_;
};

} // namespace gpuconv::backend::opencl
