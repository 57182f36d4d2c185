#pragma once

#include "execution/prepared_filter.hpp"
#include "execution/view_checks.hpp"

#include <mutex>

namespace gpuconv {

/// The calls of a plan whose arrays do not fit on its device. It takes host memory through one piece at a
/// time.
class Streaming {
public:
    /// `program` and `filter` are those of `piece`, and must outlive this.
    Streaming(const runtime::CompiledProgram& program, PreparedFilter& filter, fusion::Problem piece)
        : program_(program), filter_(filter), piece_(std::move(piece)) {}

    /// Keeps a copy on the host, since each piece may need other kernels of a batch.
    void setTaps(std::span<const ConstView> parts, const std::optional<Stream>& stream);

    /// Calls take turns. Throws `LimitExceeded` for device memory.
    void apply(backend::Queue& queue, const CheckedCall& call);

private:
    const runtime::CompiledProgram& program_;
    PreparedFilter& filter_;
    fusion::Problem piece_;
    std::vector<std::vector<std::byte>> taps_; ///< Of each part.
    std::mutex mutex_;
};

} // namespace gpuconv
