#include "runtime/scratch.hpp"

#include "support/fail.hpp"

namespace gpuconv::runtime {

std::int64_t ScratchBuffers::heldBytes() const {
    std::int64_t bytes = 0;
    for (const std::optional<View>& buffer : buffers) {
        bytes += buffer ? sizeInBytes(*buffer) : 0;
    }
    return bytes;
}

Scratch::Scratch(const Device& device, backend::Queue& queue, const ApplyOptions& options,
                 std::shared_ptr<const ScratchBuffers> own)
    : device_(device), queue_(queue), options_(options), held_(std::move(own)) {}

std::optional<View> Scratch::take(std::int64_t bytes) {
    if (bytes == 0) {
        return std::nullopt;
    }
    if (const auto& allocator = stateOf(options_).allocate) {
        View given = allocator(bytes);
        if (given.isOnHost() || sizeInBytes(given) < bytes) {
            fail(ErrorCode::InvalidArgument,
                 "the allocator was asked for {} bytes of device memory, and gave {} on the {}", bytes,
                 sizeInBytes(given), given.isOnHost() ? "host" : "device");
        }
        checkOwner("allocator's memory", memoryOf(given)->device, device_);
        return given;
    }

    if (!held_) {
        // A graph may be replayed beside any later call, so it gets buffers of its own.
        const backend::StreamIdentity stream = queue_.identity();
        key_.emplace(device_, "scratch").add(stream.stream, stream.recording);
        held_ = cached<ScratchBuffers>(device_, *key_, PlanCache::Kind::Other,
                                       [] { return std::make_shared<ScratchBuffers>(); });
    }
    if (!turn_) {
        turn_.emplace(held_->order, queue_, StreamOrder::Use::Write);
    }
    held_->buffers.resize(std::max(held_->buffers.size(), ++taken_));
    std::optional<View>& buffer = held_->buffers[taken_ - 1];
    if (!buffer || sizeInBytes(*buffer) < bytes) {
        buffer.reset();
        buffer = allocate(device_, bytes);
        if (key_) {
            planCache().resize(*key_, held_->heldBytes());
        }
    }
    return buffer;
}

} // namespace gpuconv::runtime
