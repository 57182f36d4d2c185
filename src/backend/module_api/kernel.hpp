#pragma once

#include "backend/module_api/memory.hpp"

#include <optional>

namespace gpuconv::backend::module_api {

/// Its destructor waits for the work on all streams, the caller's too.
class Module {
public:
    Module(std::shared_ptr<const Context> context, Binary binary);

    Module(const Module&) = delete;
    Module& operator=(const Module&) = delete;
    ~Module();

    FunctionHandle function(const KernelSource& source) const;

private:
    std::shared_ptr<const Context> context_;
    Binary binary_; ///< HIP does not promise to copy it.

    /// Unloading need not wait for launches in flight, but freeing memory does. Synchronising the context
    /// instead would spoil any graph that is being captured in it.
    std::optional<Allocation> fence_;
    ModuleHandle handle_ = nullptr;
};

class ModuleKernel final : public Kernel {
public:
    ModuleKernel(std::shared_ptr<const Context> context, const KernelSource& source, const Binary& binary);

    /// Throws `LimitExceeded` if the grid is too large for the device.
    void checkGrid(const Context& context, const Launch& launch) const;

    /// `context` is the kernel's own, and current.
    void launch(const Context& context, const Launch& launch, StreamHandle stream) const;

    /// Graphs that launch the kernel share it.
    const std::shared_ptr<const Module>& owner() const { return module_; }

private:
    std::shared_ptr<const Module> module_;
    FunctionHandle function_;
    unsigned threads_;
    unsigned sharedBytes_;
};

} // namespace gpuconv::backend::module_api
