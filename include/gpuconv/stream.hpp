#pragma once

#include <gpuconv/device.hpp>

#include <cstdint>
#include <memory>

namespace gpuconv {

/// An in-order queue of work on a device. Work on different streams may overlap. The caller orders the uses
/// of its own arrays, and gpuconv those of a plan's kernel and workspace.
///
/// Copies are cheap and name the same stream. The interop headers make one from a vendor's own handle.
class GPUCONV_API Stream {
public:
    /// A new stream.
    explicit Stream(const Device& device);

    /// Waits until the work enqueued on it is done.
    void synchronize() const;

    /// 0 if work on it runs. Else it is recorded, in a CUDA or HIP graph or a Vulkan command buffer, and this
    /// number tells that recording from any other.
    std::uint64_t recordingId() const;

    /// While the stream is captured in a graph, that graph takes a share in `owner`, as it does in the plans
    /// and buffers that it uses. It is for memory of the caller's that the replays need.
    void shareWithGraph(const std::shared_ptr<const void>& owner) const;

private:
    friend struct detail::Access;
    struct State;

    explicit Stream(std::shared_ptr<const State> state);

    std::shared_ptr<const State> state_;
};

} // namespace gpuconv
