#include "backend/vulkan/exit.hpp"

#include "backend/vulkan/queue.hpp"

#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace gpuconv::backend::vulkan {

namespace {

std::atomic<bool> hasExitBegun = false;

/// Its destructor is the exit handler that waits for the queues. The one instance is constructed after the
/// driver has opened a device, so it is destroyed before that driver's own exit handler runs.
class QueuesAtExit {
public:
    QueuesAtExit() = default;
    QueuesAtExit(const QueuesAtExit&) = delete;
    QueuesAtExit& operator=(const QueuesAtExit&) = delete;

    ~QueuesAtExit() {
        if (hasInheritedDrivers()) {
            return;
        }
        const std::scoped_lock lock(mutex_);
        for (const std::weak_ptr<SubmittingQueue>& each : queues_) {
            try {
                if (const auto queue = each.lock()) {
                    queue->wait();
                }
            } catch (const Error&) { // NOLINT(bugprone-empty-catch): the work of a lost device counts as done
            }
        }
        hasExitBegun = true;
    }

    void add(const std::shared_ptr<SubmittingQueue>& queue) {
        const std::scoped_lock lock(mutex_);
        std::erase_if(queues_, [](const auto& earlier) { return earlier.expired(); });
        queues_.push_back(queue);
    }

private:
    std::mutex mutex_;
    std::vector<std::weak_ptr<SubmittingQueue>> queues_;
};

} // namespace

void waitAtExit(const std::shared_ptr<SubmittingQueue>& queue) {
    if (!isExiting()) {
        static QueuesAtExit all;
        all.add(queue);
    }
}

void skipDriverAtChildExit() {
#ifdef __GLIBC__
    const auto endChild = [](int status, void* /*unused*/) {
        if (hasInheritedDrivers()) {
            std::fflush(nullptr);
            std::_Exit(status);
        }
    };
    [[maybe_unused]] static const int once = on_exit(endChild, nullptr);
#endif
}

bool isExiting() {
    return hasExitBegun;
}

} // namespace gpuconv::backend::vulkan
