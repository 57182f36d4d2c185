#pragma once

#include "runtime/handles.hpp"
#include "runtime/host_region.hpp"

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace gpuconv::runtime {

/// One copy between a region of a host array and a dense array on the device.
struct Copy {
    enum class Direction { ToDevice, ToHost };

    Direction direction = Direction::ToDevice;
    HostRegion region;
    backend::Binding dense;
};

/// Makes the copies of one call. One thread cannot copy host memory as fast as a GPU takes it, so large
/// copies are cut into blocks, which several threads take through pinned memory, in both directions at once.
class Copier {
public:
    /// The copies follow the work that `queue` holds so far.
    Copier(Device device, backend::Queue& queue) : device_(std::move(device)), queue_(queue) {}
    Copier(const Copier&) = delete;
    Copier& operator=(const Copier&) = delete;
    ~Copier();

    /// Makes the copies while it calls `meanwhile`, and returns when all are complete. That function may
    /// enqueue work that uses none of their memory.
    void copy(std::span<const Copy> copies, const std::function<void()>& meanwhile = {});

private:
    struct Block {
        const Copy* copy = nullptr;
        std::int64_t firstByte = 0;
        std::int64_t bytes = 0;
    };

    static void copyBlock(const Block& block, std::byte* between, backend::Queue& queue);
    void copyInThreads(std::vector<Block> blocks, const std::function<void()>& meanwhile);
    void serve();

    Device device_;
    backend::Queue& queue_;
    std::vector<std::thread> threads_;

    std::mutex mutex_; ///< Guards the members below.
    std::condition_variable hasBlocks_;
    std::condition_variable isIdle_;
    std::vector<Block> waiting_; ///< The next block is the last.
    std::size_t unfinished_ = 0;
    std::exception_ptr failure_;
    bool isClosing_ = false;
};

/// Takes `count` pieces through the device. With 3 `slots`, which are sets of device buffers, one piece is
/// uploaded and another downloaded while a third is worked on. With 1, each step waits for the one before.
struct Conveyor {
    std::int64_t count = 1;
    int slots = 1;

    /// Each is given a piece's number; its slot is that modulo `slots`. `work` only enqueues.
    std::function<std::vector<Copy>(std::int64_t)> uploads;
    std::function<void(std::int64_t)> work;
    std::function<std::vector<Copy>(std::int64_t)> downloads;

    /// If set, it is told after each piece how many are complete.
    std::function<void(std::int64_t)> finished;

    /// The last piece whose uploads are complete before the downloads of this one start.
    std::int64_t uploadedBefore(std::int64_t piece) const { return slots > 1 ? piece + 1 : piece; }

    void run(const Device& device, backend::Queue& queue) const;
};

} // namespace gpuconv::runtime
