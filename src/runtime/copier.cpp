#include "runtime/copier.hpp"

#include "runtime/counters.hpp"
#include "runtime/open_device.hpp"

#include <algorithm>

namespace gpuconv::runtime {

Copier::~Copier() {
    {
        const std::scoped_lock lock(mutex_);
        isClosing_ = true;
    }
    hasBlocks_.notify_all();
    std::ranges::for_each(threads_, &std::thread::join);
}

void Copier::copyBlock(const Block& block, std::byte* between, backend::Queue& queue) {
    const std::span<std::byte> bytes(between, block.bytes);
    const backend::Binding place = block.copy->dense.movedBy(block.firstByte);
    if (block.copy->direction == Copy::Direction::ToDevice) {
        block.copy->region.gather(block.firstByte, bytes);
        queue.upload(bytes, place);
        counters().bytesToDevice += block.bytes;
    } else {
        queue.download(place, bytes);
        block.copy->region.scatter(block.firstByte, bytes);
        counters().bytesToHost += block.bytes;
    }
}

void Copier::copy(std::span<const Copy> copies, const std::function<void()>& meanwhile) {
    std::vector<Block> blocks;
    std::int64_t total = 0;
    for (const Copy& copy : copies) {
        const std::int64_t bytes = copy.region.bytes();
        for (std::int64_t first = 0; first < bytes; first += CopyLane::bytes) {
            blocks.push_back({&copy, first, std::min(CopyLane::bytes, bytes - first)});
        }
        total += bytes;
    }

    // A queue that is being recorded refuses its first copy, with its own message.
    backend::Device& device = backendOf(device_);
    if (total > 2 * CopyLane::bytes && device.compilesBesideOtherWork() && queue_.identity().recording == 0) {
        copyInThreads(std::move(blocks), meanwhile);
        return;
    }
    if (!blocks.empty()) {
        CopyLane lane = stateOf(device_).open->lanes.take(device);
        if (std::ranges::count(copies, Copy::Direction::ToDevice, &Copy::direction) > 0 &&
            queue_.identity().recording == 0) {
            queue_.wait(); // Its earlier work may write the host arrays.
        }
        for (const Block& block : blocks) {
            copyBlock(block, lane.pinned.get(), queue_);
        }
        stateOf(device_).open->lanes.giveBack(std::move(lane));
    }
    if (meanwhile) {
        meanwhile();
    }
}

void Copier::copyInThreads(std::vector<Block> blocks, const std::function<void()>& meanwhile) {
    queue_.wait();

    // The blocks of all copies take turns, which keeps the bus busy in both directions.
    std::ranges::stable_sort(blocks, std::greater(), &Block::firstByte);
    const std::size_t cores = std::max(std::thread::hardware_concurrency(), 2U);
    while (threads_.size() < std::min({blocks.size(), cores, CopyLanes::most})) {
        threads_.emplace_back(&Copier::serve, this);
    }
    std::unique_lock lock(mutex_);
    unfinished_ = blocks.size();
    waiting_ = std::move(blocks);
    lock.unlock();
    hasBlocks_.notify_all();

    std::exception_ptr own;
    try {
        if (meanwhile) {
            meanwhile();
        }
    } catch (...) {
        own = std::current_exception();
    }
    lock.lock();
    isIdle_.wait(lock, [&] { return unfinished_ == 0; });
    if (const std::exception_ptr failure = own ? own : std::exchange(failure_, nullptr)) {
        std::rethrow_exception(failure);
    }
}

void Copier::serve() {
    CopyLanes& lanes = stateOf(device_).open->lanes;
    CopyLane lane;
    std::unique_lock lock(mutex_);
    for (;;) {
        hasBlocks_.wait(lock, [&] { return isClosing_ || !waiting_.empty(); });
        if (waiting_.empty()) {
            break;
        }
        const Block block = waiting_.back();
        waiting_.pop_back();
        lock.unlock();

        std::exception_ptr failure;
        try {
            if (!lane.queue) {
                lane = lanes.take(backendOf(device_));
            }
            copyBlock(block, lane.pinned.get(), *lane.queue);
        } catch (...) {
            failure = std::current_exception();
        }

        lock.lock();
        failure_ = failure ? failure : failure_;
        if (--unfinished_ == 0) {
            isIdle_.notify_one();
        }
    }
    lock.unlock();
    if (lane.queue) {
        lanes.giveBack(std::move(lane));
    }
}

void Conveyor::run(const Device& device, backend::Queue& queue) const {
    Copier copier(device, queue);
    const std::int64_t lag = slots > 1 ? 1 : 0;
    for (std::int64_t step = 0; step < count + 2 * lag; ++step) {
        const std::int64_t leaving = step - 2 * lag;
        if (slots == 1) {
            copier.copy(uploads(step));
            work(step);
            copier.copy(downloads(step));
        } else {
            std::vector<Copy> copies = step < count ? uploads(step) : std::vector<Copy>();
            if (leaving >= 0) {
                std::ranges::move(downloads(leaving), std::back_inserter(copies));
            }
            copier.copy(copies, [&] {
                if (step > 0 && step <= count) {
                    work(step - 1);
                }
            });
        }
        if (leaving >= 0 && finished) {
            finished(leaving + 1);
        }
    }
    queue.wait();
}

} // namespace gpuconv::runtime
