#pragma once

#include "backend/vulkan/context.hpp"

#include <list>
#include <mutex>

namespace gpuconv::backend::vulkan {

class Allocation;

/// One of the driver's queues. Several streams may submit to it, but only one at a time.
struct DriverQueue {
    explicit DriverQueue(VkQueue queue) : handle(queue) {}

    VkQueue handle;
    std::mutex mutex;
};

/// Submits one command buffer for each call, and uses it again once its fence has signalled.
class SubmittingQueue final : public Queue {
public:
    SubmittingQueue(SharedContext context, std::shared_ptr<DriverQueue> target);

    /// Waits for its work.
    ~SubmittingQueue() override;

    void upload(std::span<const std::byte> from, Binding to) override;
    void download(Binding from, std::span<std::byte> to) override;
    void enqueue(std::span<const Launch> launches) override;
    void wait() override;

    Lane lane() override;
    void mark(std::unique_ptr<Mark>& mark, Mark::Kind kind) override;
    void follow(Mark& mark) override;

    /// Lets go of the memory and kernels of finished work.
    void collect();

private:
    struct Submission;

    /// With `earlier`, the commands also wait for all that has been submitted to that queue.
    template <class Encode>
    void submit(const Encode& encode, DriverQueue* earlier = nullptr);

    /// `mutex_` must be held.
    void retireFinished();

    /// Room for the first piece of a copy. `copyMutex_` must be held.
    const Allocation& stagingFor(std::size_t bytes);

    SharedContext context_;
    std::shared_ptr<DriverQueue> target_;

    std::mutex copyMutex_;
    std::unique_ptr<Allocation> staging_;

    std::mutex mutex_;
    Owned<VkCommandPool> pool_;
    std::list<Submission> inFlight_; ///< The oldest first.
    std::list<Submission> idle_;
};

/// Appends to the caller's command buffer, and keeps what the commands need for as long as it lives.
std::unique_ptr<Queue> recordingQueue(SharedContext context, VkCommandBuffer commands);

} // namespace gpuconv::backend::vulkan
