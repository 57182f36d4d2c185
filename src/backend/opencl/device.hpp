#pragma once

#include "backend/opencl/queue.hpp"

namespace gpuconv::backend::opencl {

/// One of a context's devices.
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
    std::unique_lock<std::mutex> takeTurnToBuild();
    Owned<cl_program> programOfText(const std::string& text) const;
    Owned<cl_program> programOfBinary(const Binary& binary) const;
    void build(cl_program program, const KernelSource& source) const;
    Binary binaryOf(cl_program program) const;

    Owned<cl_context> context_;
    cl_device_id id_;
    DeviceLimits limits_;
    OpenClQueue queue_;
    OpenClQueue allocationQueue_; ///< It holds no launches, so that allocating waits for none.
    bool buildsInParallel_;       ///< The standard promises it, but Oclgrind crashes.

    /// PoCL's cache has no lock between processes. A build fails if another process replaces its file, so it
    /// is tried again.
    bool isPocl_;

    /// Where this is false, the text stands for the binary, and the driver's own cache makes a second build
    /// quick. A binary packed from PoCL's replaced files aborts the program that loads it, and Apple's driver
    /// fails on binaries that it has made itself.
    bool takesBinaries_;
    std::mutex buildMutex_;
};

} // namespace gpuconv::backend::opencl
