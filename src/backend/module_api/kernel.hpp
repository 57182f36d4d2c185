#pragma once

#include "backend/module_api/memory.hpp"

#include <optional>

namespace gpuconv::backend::module_api {

/// A binary that is loaded on a device. The destructor waits for the work on all streams, including the
/// caller's, before it unloads the module.
class Module {
public:
    Module(std::shared_ptr<const Context> context, Binary binary);

    Module(const Module&) = delete;
    Module& operator=(const Module&) = delete;
    ~Module();

    FunctionHandle function(const KernelSource& source) const;

private:
    std::shared_ptr<const Context> context_;
    Binary binary_; ///< Kept alive, because HIP does not promise to copy the binary that it loads.

    /// A one-byte allocation that the destructor frees in order to wait for launches in flight: freeing
    /// memory waits for them, but unloading a module need not. Synchronising the context instead would
    /// invalidate any graph capture in it.
    std::optional<Allocation> fence_;
    ModuleHandle handle_ = nullptr;
};

/// A CUDA or HIP kernel, in a module of its own.
class ModuleKernel final : public Kernel {
public:
    ModuleKernel(std::shared_ptr<const Context> context, const KernelSource& source, const Binary& binary);

    /// Throws `LimitExceeded` if the grid is too large for the device.
    void checkGrid(const Context& context, const Launch& launch) const;

    /// Enqueues the launch on a stream. `context` must be the one that loaded the kernel, and must be
    /// current.
    void launch(const Context& context, const Launch& launch, StreamHandle stream) const;

    /// The kernel's module, which a graph that launches the kernel must keep alive.
    const std::shared_ptr<const Module>& owner() const { return module_; }

private:
    std::shared_ptr<const Module> module_;
    FunctionHandle function_;
    unsigned threads_;
    unsigned sharedBytes_;
};

} // namespace gpuconv::backend::module_api
