#pragma once

#include "backend/module_api/context.hpp"

#include <mutex>

namespace gpuconv::backend::module_api {

/// A queue on a stream that it does not own: the default stream, whose handle is null, or one of the
/// caller's.
class StreamQueue : public Queue {
public:
    StreamQueue(std::shared_ptr<const Context> context, StreamHandle stream)
        : context_(std::move(context)), stream_(stream), home_(context_->id()) {}

    /// Wraps a stream that belongs to the context `home`. That context must share the memory and the kernels
    /// of `context`, as a CUDA green context shares those of the primary one.
    StreamQueue(std::shared_ptr<const Context> context, StreamHandle stream, Context::Id home)
        : context_(std::move(context)), stream_(stream), home_(home) {}

    void upload(std::span<const std::byte> from, Binding to) final;
    void download(Binding from, std::span<std::byte> to) final;
    void send(std::span<const std::byte> from, Binding to) final;
    void copy(Binding from, Binding to, std::int64_t bytes) final;
    void enqueue(std::span<const Launch> launches) final;
    void wait() final;

    StreamIdentity identity() final;
    void mark(std::unique_ptr<Mark>& mark, Mark::Kind kind) final;
    void follow(Mark& mark) final;
    void shareWithGraph(const std::shared_ptr<const void>& owner) final;

    const Context& context() const { return *context_; }
    StreamHandle stream() const { return stream_; }

private:
    /// The number of the graph capture that the stream is in, or 0 if there is none. The stream's context
    /// must be current. `action` is for the error message.
    std::uint64_t capture(std::string_view action) const;

    /// Throws `InvalidState` if the stream is being captured, because waiting for it would invalidate the
    /// capture.
    void refuseCapture(std::string_view action) const;

    std::shared_ptr<const Context> context_;
    StreamHandle stream_;
    Context::Id home_; ///< The context that is made current for calls on the stream.
    std::mutex enqueueMutex_;
};

/// A queue that creates and owns its stream. Work that is still on the stream when the queue is destroyed
/// runs to its end.
class OwnedQueue final : public StreamQueue {
public:
    explicit OwnedQueue(const std::shared_ptr<const Context>& context);
    ~OwnedQueue() override;
};

} // namespace gpuconv::backend::module_api
