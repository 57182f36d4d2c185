#pragma once

#include "backend/cuda/driver.hpp"

#include <functional>

namespace gpuconv::backend::cuda {

/// A reference to a GPU's primary context, which the CUDA runtime uses too.
class Context {
public:
    explicit Context(DeviceHandle device);

    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context();

    ContextHandle handle() const { return handle_; }

    /// For destructors: waits for the work in flight, then calls `release` with the context current.
    /// Failures are dropped. They mean that the context is broken or the driver has shut down, and either way
    /// the resource goes with it.
    void releaseWhenIdle(const std::function<void()>& release) const noexcept;

private:
    DeviceHandle device_;
    ContextHandle handle_ = nullptr;
};

/// Makes a context current on this thread for a scope, and leaves the caller's as it was.
class ContextScope {
public:
    explicit ContextScope(const Context& context);

    ContextScope(const ContextScope&) = delete;
    ContextScope& operator=(const ContextScope&) = delete;
    ~ContextScope();

private:
    bool pushed_ = false;
};

} // namespace gpuconv::backend::cuda
