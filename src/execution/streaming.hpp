#pragma once

#include "execution/prepared_filter.hpp"
#include "execution/view_checks.hpp"

#include <mutex>

namespace gpuconv {

/// Runs the calls of a plan whose arrays do not fit on its device. The arrays stay in host memory, and pass
/// through the device one piece at a time.
class Streaming {
public:
    /// `program` and `filter` were planned for `piece`, and must outlive this object.
    Streaming(const runtime::CompiledProgram& program, PreparedFilter& filter, fusion::Problem piece)
        : program_(program), filter_(filter), piece_(std::move(piece)) {}

    /// Keeps a copy of the taps on the host, since different pieces may need different filters of a batch.
    /// `apply` prepares those that each piece needs.
    void setTaps(std::span<const ConstView> parts, const std::optional<Stream>& stream);

    /// Convolves piece by piece, and returns when the output is complete. Concurrent calls run one after the
    /// other. Throws `LimitExceeded` if the input or the output is in device memory.
    void apply(backend::Queue& queue, const CheckedCall& call);

private:
    const runtime::CompiledProgram& program_;
    PreparedFilter& filter_;
    fusion::Problem piece_;
    std::vector<std::vector<std::byte>> taps_; ///< The bytes of each part of the filter.
    std::mutex mutex_;
};

} // namespace gpuconv
