#pragma once

#include "backend/module_api/context.hpp"

#include <mutex>

namespace gpuconv::backend::module_api {

/// A stream that something else owns: the default one, which is null, or the caller's.
class StreamQueue : public Queue {
public:
    StreamQueue(std::shared_ptr<const Context> context, StreamHandle stream)
        : context_(std::move(context)), stream_(stream), home_(context_->id()) {}

    /// A stream of `home`, which shares the memory and the kernels of `context`.
    StreamQueue(std::shared_ptr<const Context> context, StreamHandle stream, Context::Id home)
        : context_(std::move(context)), stream_(stream), home_(home) {}

    void upload(std::span<const std::byte> from, Binding to) final;
    void download(Binding from, std::span<std::byte> to) final;
    void copy(Binding from, Binding to, std::int64_t bytes) final;
    void enqueue(std::span<const Launch> launches) final;
    void wait() final;

    Lane lane() final;
    void mark(std::unique_ptr<Mark>& mark, Mark::Kind kind) final;
    void follow(Mark& mark) final;
    void shareWithGraph(const std::shared_ptr<const void>& owner) final;

    const Context& context() const { return *context_; }
    StreamHandle stream() const { return stream_; }

private:
    /// The number of the capture that the stream is in, or 0. Its context must be current.
    std::uint64_t capture(std::string_view action) const;

    /// Waiting for a stream that is being captured would spoil the capture.
    void refuseCapture(std::string_view action) const;

    std::shared_ptr<const Context> context_;
    StreamHandle stream_;
    Context::Id home_;
    std::mutex enqueueMutex_;
};

/// A new stream. The driver finishes the work that is on it when it goes.
class OwnedQueue final : public StreamQueue {
public:
    explicit OwnedQueue(const std::shared_ptr<const Context>& context);
    ~OwnedQueue() override;
};

} // namespace gpuconv::backend::module_api
