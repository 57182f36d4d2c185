#pragma once

#include "backend/vulkan/queue.hpp"

namespace gpuconv::backend::vulkan {

/// An open Vulkan device. Each of its streams is a `SubmittingQueue`, and several may share one `VkQueue`.
class VulkanDevice final : public Device {
public:
    /// The device's own stream takes the first of `queues`, and further streams take them in turn.
    VulkanDevice(SharedContext context, std::span<const VkQueue> queues);

    const SharedContext& context() const { return context_; }

    std::unique_ptr<Memory> allocate(std::int64_t bytes) override;

    Queue& queue() override { return *queue_; }
    std::unique_ptr<Queue> createQueue() override;

    /// Creates a stream that submits to `handle`, which may be any queue of the context's queue family.
    std::unique_ptr<Queue> queueOn(VkQueue handle);

    std::string compilerName() override;
    std::string compilerIdentity() override;
    Binary compile(const KernelSource& source) override;
    std::unique_ptr<Kernel> load(const KernelSource& source, const Binary& binary) override;

private:
    std::vector<std::shared_ptr<SubmittingQueue>> liveStreams();

    SharedContext context_;
    std::size_t ownQueues_; ///< The number of queues that the constructor was given.

    std::mutex mutex_;

    /// The constructor's queues, and then any others that `queueOn` has been given.
    std::vector<std::shared_ptr<DriverQueue>> driverQueues_;

    std::vector<std::weak_ptr<SubmittingQueue>> streams_;
    std::size_t streamsCreated_ = 0;

    std::unique_ptr<Queue> queue_;
};

} // namespace gpuconv::backend::vulkan
