#pragma once

#include <gpuconv/device.hpp>

#include <memory>

namespace gpuconv {

/// An in-order queue of work on a device. Work on different streams may overlap, and the caller orders it.
/// Copies are cheap and name the same stream. The interop headers make one from a vendor's own handle.
class GPUCONV_API Stream {
public:
    /// A new stream.
    explicit Stream(const Device& device);

    /// Waits until the work enqueued on it is done.
    void synchronize() const;

private:
    friend struct detail::Access;
    struct State;

    explicit Stream(std::shared_ptr<const State> state);

    std::shared_ptr<const State> state_;
};

} // namespace gpuconv
