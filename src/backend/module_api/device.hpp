#pragma once

#include "backend/fork.hpp"
#include "backend/module_api/kernel.hpp"
#include "backend/module_api/queue.hpp"

namespace gpuconv::backend::module_api {

/// A CUDA or HIP device. Its own queue is the context's default stream.
class ModuleDevice final : public Device {
public:
    explicit ModuleDevice(std::shared_ptr<const Context> context)
        : context_(std::move(context)), queue_(context_, nullptr), setupQueue_(context_) {}

    std::unique_ptr<Memory> allocate(std::int64_t bytes) override {
        return std::make_unique<Pointer>(std::make_shared<Allocation>(context_, bytes));
    }

    std::shared_ptr<std::byte> allocatePinned(std::int64_t bytes) override {
        return pinnedMemory(context_, bytes);
    }
    std::shared_ptr<void> makeCurrent() override { return std::make_shared<ContextScope>(*context_); }

    Queue& queue() override { return queue_; }
    std::unique_ptr<Queue> createQueue() override { return std::make_unique<OwnedQueue>(context_); }
    Queue& setupQueue() override { return setupQueue_; }

    std::string compilerName() override { return context_->compilerName(); }
    std::string compilerIdentity() override { return context_->compilerIdentity(); }

    Binary compile(const KernelSource& source) override {
        refuseInheritedDrivers();
        return context_->compile(source);
    }

    std::unique_ptr<Kernel> load(const KernelSource& source, const Binary& binary) override {
        return std::make_unique<ModuleKernel>(context_, source, binary);
    }

    const std::shared_ptr<const Context>& context() const { return context_; }

private:
    std::shared_ptr<const Context> context_;
    StreamQueue queue_;
    OwnedQueue setupQueue_;
};

} // namespace gpuconv::backend::module_api
