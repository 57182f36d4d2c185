#pragma once

#include "backend/backend.hpp"

#include <memory>
#include <mutex>
#include <vector>

namespace gpuconv::runtime {

/// What one thread needs to copy between host memory and a device: a block of pinned memory, and a queue.
struct CopyLane {
    static constexpr std::int64_t bytes = 2 << 20;

    std::shared_ptr<std::byte> pinned;
    std::unique_ptr<backend::Queue> queue;
};

/// A device's idle lanes. They are kept, because pinning memory takes longer than copying it. Safe to use
/// from many threads.
class CopyLanes {
public:
    /// The most lanes that are kept, and that one call uses.
    static constexpr std::size_t most = 16;

    CopyLane take(backend::Device& device) {
        {
            const std::scoped_lock lock(mutex_);
            if (!idle_.empty()) {
                CopyLane lane = std::move(idle_.back());
                idle_.pop_back();
                return lane;
            }
        }
        return {device.allocatePinned(CopyLane::bytes), device.createQueue()};
    }

    void giveBack(CopyLane lane) {
        const std::scoped_lock lock(mutex_);
        if (idle_.size() < most) {
            idle_.push_back(std::move(lane));
        }
    }

private:
    std::mutex mutex_;
    std::vector<CopyLane> idle_;
};

} // namespace gpuconv::runtime
