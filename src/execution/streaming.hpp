#pragma once

#include "execution/kernel_state.hpp"
#include "execution/view_checks.hpp"

#include <mutex>

namespace gpuconv {

/// The calls of a plan whose arrays do not fit on its device. It takes host memory through one piece at a
/// time.
class Streaming {
public:
    /// `plan` and `kernel` are those of `piece`, and must outlive this.
    Streaming(const CompiledPlan& plan, KernelState& kernel, fusion::Problem piece)
        : plan_(plan), kernel_(kernel), piece_(std::move(piece)) {}

    /// Keeps a copy on the host, since each piece may need other kernels of a batch.
    void setTaps(std::span<const ConstView> parts, const std::optional<Stream>& stream);

    /// Calls take turns. Throws `LimitExceeded` for device memory.
    void apply(backend::Queue& queue, const CheckedCall& call);

private:
    const CompiledPlan& plan_;
    KernelState& kernel_;
    fusion::Problem piece_;
    std::vector<std::vector<std::byte>> taps_; ///< Of each part.
    std::mutex mutex_;
};

} // namespace gpuconv
