#pragma once

#include "backend/backend.hpp"
#include "backend/opencl/loader.hpp"

#include <mutex>

namespace gpuconv::backend::opencl {

class OpenClQueue final : public Queue {
public:
    /// A new queue.
    OpenClQueue(cl_context context, cl_device_id device);

    /// The caller's in-order queue.
    explicit OpenClQueue(Owned<cl_command_queue> queue);

    ~OpenClQueue() override;

    void upload(std::span<const std::byte> from, Binding to) override;
    void download(Binding from, std::span<std::byte> to) override;
    void copy(Binding from, Binding to, std::int64_t bytes) override;
    void enqueue(std::span<const Launch> launches) override;
    void wait() override;

    Lane lane() override;
    void mark(std::unique_ptr<Mark>& mark, Mark::Kind kind) override;
    void follow(Mark& mark) override;

    /// As `wait`. `action` completes "OpenCL could not ...".
    void finish(std::string_view action) const;

    cl_command_queue handle() const { return queue_.get(); }

private:
    /// `queue` is any of the device's.
    void flush(cl_command_queue queue, std::string_view action) const;

    cl_int awaitWork() const;

    Owned<cl_command_queue> queue_;

    /// In rusticl 22.3, `clFinish` and blocking copies wait only for work that no call has flushed yet.
    /// Waiting for an event is sound.
    bool finishesEarly_;

    /// A CPU driver's threads crash if the process exits while they work. The caller looks after that for its
    /// own queues, which may be held up by events that it has yet to set.
    bool guardsExit_ = false;
    std::mutex enqueueMutex_;
};

} // namespace gpuconv::backend::opencl
