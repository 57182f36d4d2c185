#include "backend/module_api/queue.hpp"

#include "backend/module_api/kernel.hpp"
#include "support/fail.hpp"

namespace gpuconv::backend::module_api {

namespace {

StreamHandle createStream(const Context& context) {
    const BlockingScope scope(context);
    StreamHandle stream = nullptr;
    context.check(context.createStream(stream), "make a stream");
    return stream;
}

const ModuleKernel& kernelOf(const Launch& launch) {
    return static_cast<const ModuleKernel&>(*launch.kernel);
}

} // namespace

void StreamQueue::upload(std::span<const std::byte> from, Binding to) {
    constexpr std::string_view action = "copy to the device";
    const BlockingScope scope(*context_);
    refuseCapture(action);
    context_->check(context_->startUpload(from, addressOf(to), stream_), action);
    context_->check(context_->synchronize(stream_), action);
}

void StreamQueue::download(Binding from, std::span<std::byte> to) {
    constexpr std::string_view action = "copy from the device";
    const BlockingScope scope(*context_);
    refuseCapture(action);
    context_->check(context_->startDownload(addressOf(from), to, stream_), action);
    context_->check(context_->synchronize(stream_), action);
}

void StreamQueue::copy(Binding from, Binding to, std::int64_t bytes) {
    const ContextScope scope(*context_);
    context_->check(context_->startCopy(addressOf(from), addressOf(to), bytes, stream_),
                    "copy on the device");
}

void StreamQueue::enqueue(std::span<const Launch> launches) {
    for (const Launch& launch : launches) {
        kernelOf(launch).checkGrid(*context_, launch);
    }

    const ContextScope scope(*context_);
    const std::scoped_lock lock(enqueueMutex_);
    for (const Launch& launch : launches) {
        kernelOf(launch).launch(*context_, launch, stream_);
    }
}

void StreamQueue::wait() {
    constexpr std::string_view action = "finish the enqueued work";
    const BlockingScope scope(*context_);
    refuseCapture(action);
    context_->check(context_->synchronize(stream_), action);
}

void StreamQueue::refuseCapture(std::string_view action) const {
    bool capturing = false;
    context_->check(context_->isCapturing(stream_, capturing), action);
    if (capturing) {
        fail(
            ErrorCode::InvalidState,
            "a stream cannot {} while it is captured in a graph; only calls on device memory can be captured",
            action);
    }
}

OwnedQueue::OwnedQueue(const std::shared_ptr<const Context>& context)
    : StreamQueue(context, createStream(*context)) {}

OwnedQueue::~OwnedQueue() {
    releaseIn(context(), [this] { context().destroyStream(stream()); });
}

} // namespace gpuconv::backend::module_api
