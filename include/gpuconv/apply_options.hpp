#pragma once

#include <gpuconv/stream.hpp>
#include <gpuconv/view.hpp>

#include <cstdint>
#include <optional>

namespace gpuconv {

/// What may change from one `apply` to the next, besides the arrays.
class ApplyOptions {
public:
    /// The default is the device's own stream.
    ApplyOptions& stream(const Stream& stream) {
        stream_ = stream;
        return *this;
    }

    /// Device memory for intermediate results, in place of the plan's own: of any type, at least
    /// `info().workspaceBytes()` long, and starting at a multiple of 16 bytes. Calls that may overlap in time
    /// need one each.
    ApplyOptions& workspace(const View& workspace) {
        workspace_ = workspace;
        return *this;
    }

    /// Takes only the first `items` along axis 0 of the output, which may not be a convolved axis. The arrays
    /// lie as planned, but the views need only be long enough to hold those items.
    ApplyOptions& batch(std::int64_t items) {
        batch_ = items;
        return *this;
    }

private:
    friend struct detail::Access;

    std::optional<Stream> stream_;
    std::optional<View> workspace_;
    std::optional<std::int64_t> batch_;
};

} // namespace gpuconv
