#pragma once

#include "backend/backend.hpp"
#include "backend/opencl/loader.hpp"

#include <mutex>

namespace gpuconv::backend::opencl {

/// An in-order OpenCL command queue.
class OpenClQueue final : public Queue {
public:
    /// Creates a command queue on the device.
    OpenClQueue(cl_context context, cl_device_id device);

    /// Wraps a command queue of the caller's, which must be in order.
    explicit OpenClQueue(Owned<cl_command_queue> queue);

    ~OpenClQueue() override;

    void upload(std::span<const std::byte> from, Binding to) override;
    void download(Binding from, std::span<std::byte> to) override;
    void copy(Binding from, Binding to, std::int64_t bytes) override;
    void enqueue(std::span<const Launch> launches) override;
    void wait() override;

    StreamIdentity identity() override;
    void mark(std::unique_ptr<Mark>& mark, Mark::Kind kind) override;
    void follow(Mark& mark) override;

    /// Waits for the enqueued work, as `wait` does. If that fails, `action` completes "OpenCL could not ...".
    void finish(std::string_view action) const;

    cl_command_queue handle() const { return queue_.get(); }

private:
    /// Makes the driver start the work on `queue`, which may be this queue or another of the same device.
    void flush(cl_command_queue queue, std::string_view action) const;

    /// Waits for the enqueued work, and returns the status instead of throwing.
    cl_int awaitWork() const;

    Owned<cl_command_queue> queue_;

    /// Whether `clFinish` may return before the work is done. In rusticl 22.3, it and blocking copies wait
    /// only for work that has not been flushed yet. Waiting for an event is reliable, so that is done
    /// instead.
    bool finishesEarly_;

    /// Whether the queue must see that its work is done before the process exits, which would crash a CPU
    /// driver's busy threads. It is false for the caller's queues: they may be blocked on events that the
    /// caller has yet to set, so waiting is left to the caller.
    bool guardsExit_ = false;
    std::mutex enqueueMutex_;
};

} // namespace gpuconv::backend::opencl
