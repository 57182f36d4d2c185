#include "backend/vulkan/device.hpp"

#include "backend/host_state.hpp"
#include "backend/vulkan/compiler.hpp"
#include "backend/vulkan/memory.hpp"
#include "backend/vulkan/pipeline.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gpuconv::backend::vulkan {

namespace {

/// Forwards to a queue that is held by `shared_ptr`. The device keeps a weak pointer to that queue, so that
/// `allocate` can reclaim the memory of its finished work from any thread.
class SharedQueue final : public Queue {
public:
    explicit SharedQueue(std::shared_ptr<Queue> queue) : queue_(std::move(queue)) {}

    void upload(std::span<const std::byte> from, Binding to) override { queue_->upload(from, to); }
    void download(Binding from, std::span<std::byte> to) override { queue_->download(from, to); }
    void copy(Binding from, Binding to, std::int64_t bytes) override { queue_->copy(from, to, bytes); }
    void enqueue(std::span<const Launch> launches) override { queue_->enqueue(launches); }
    void wait() override { queue_->wait(); }
    StreamIdentity identity() override { return queue_->identity(); }
    void mark(std::unique_ptr<Mark>& mark, Mark::Kind kind) override { queue_->mark(mark, kind); }
    void follow(Mark& mark) override { queue_->follow(mark); }

private:
    std::shared_ptr<Queue> queue_;
};

} // namespace

VulkanDevice::VulkanDevice(SharedContext context, std::span<const VkQueue> queues)
    : context_(std::move(context)), ownQueues_(queues.size()) {
    for (VkQueue handle : queues) {
        driverQueues_.push_back(std::make_shared<DriverQueue>(handle));
    }
    queue_ = queueOn(queues.front());
}

/// Memory that is released while work uses it is not freed until its queue sees that the work is done. So
/// this first collects finished work, and if the device is still out of memory, waits for all streams and
/// tries again.
std::unique_ptr<Memory> VulkanDevice::allocate(std::int64_t bytes) {
    refuseInheritedDrivers();
    const auto attempt = [&] {
        return std::make_unique<BufferMemory>(
            std::make_shared<Allocation>(context_, bytes, Allocation::Use::Storage));
    };

    const std::vector<std::shared_ptr<SubmittingQueue>> streams = liveStreams();
    std::ranges::for_each(streams, &SubmittingQueue::collect);
    try {
        return attempt();
    } catch (const Error& error) {
        if (error.code() != ErrorCode::OutOfMemory) {
            throw;
        }
    }
    std::ranges::for_each(streams, &SubmittingQueue::wait);
    return attempt();
}

std::unique_ptr<Queue> VulkanDevice::createQueue() {
    std::unique_lock lock(mutex_);
    VkQueue handle = driverQueues_[++streamsCreated_ % ownQueues_]->handle;
    lock.unlock();
    return queueOn(handle);
}

std::unique_ptr<Queue> VulkanDevice::queueOn(VkQueue handle) {
    const std::scoped_lock lock(mutex_);
    auto target = std::ranges::find(driverQueues_, handle, &DriverQueue::handle);
    if (target == driverQueues_.end()) {
        target = driverQueues_.insert(target, std::make_shared<DriverQueue>(handle));
    }

    auto stream = std::make_shared<SubmittingQueue>(context_, *target);
    std::erase_if(streams_, [](const auto& earlier) { return earlier.expired(); });
    streams_.push_back(stream);
    if (context_->isOwn) {
        waitAtExit(stream);
    }
    if (context_->physical.isNvidia()) {
        skipDriverAtChildExit();
    }
    return std::make_unique<SharedQueue>(std::move(stream));
}

std::vector<std::shared_ptr<SubmittingQueue>> VulkanDevice::liveStreams() {
    std::vector<std::shared_ptr<SubmittingQueue>> live;
    const std::scoped_lock lock(mutex_);
    for (const std::weak_ptr<SubmittingQueue>& stream : streams_) {
        if (auto held = stream.lock()) {
            live.push_back(std::move(held));
        }
    }
    return live;
}

std::string VulkanDevice::compilerName() {
    return compilerVersion();
}

/// The driver's version is not part of the identity, because the binaries are SPIR-V. The driver has a cache
/// of its own for the code that it makes of them.
std::string VulkanDevice::compilerIdentity() {
    return fmt::format("{}; SPIR-V 1.3; descriptors of {} bytes; prefers addresses: {}; preserves specials: "
                       "{}, {}; is NVIDIA's: {}",
                       compilerVersion(), context_->physical.limits().maxStorageBufferRange,
                       context_->prefersAddresses, context_->preservesSpecials(32),
                       context_->preservesSpecials(64), context_->physical.isNvidia());
}

Binary VulkanDevice::compile(const KernelSource& source) {
    refuseInheritedDrivers();
    const HostStateScope scope;
    return compileFor(*context_, source);
}

std::unique_ptr<Kernel> VulkanDevice::load(const KernelSource& source, const Binary& binary) {
    const HostStateScope scope;
    return std::make_unique<PipelineKernel>(std::make_shared<Pipeline>(context_, source, binary));
}

} // namespace gpuconv::backend::vulkan
