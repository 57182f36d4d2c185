#include <gpuconv/stream.hpp>

#include "runtime/handles.hpp"

namespace gpuconv {

Stream::Stream(std::shared_ptr<const State> state) : state_(std::move(state)) {}

Stream::Stream(const Device& device) : Stream(makeStream(device, backendOf(device).createQueue())) {}

void Stream::synchronize() const {
    state_->queue->wait();
}

std::uint64_t Stream::recordingId() const {
    return state_->queue->identity().recording;
}

void Stream::shareWithGraph(const std::shared_ptr<const void>& owner) const {
    state_->queue->shareWithGraph(owner);
}

} // namespace gpuconv
