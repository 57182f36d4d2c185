#pragma once

#include "compiled_plan.hpp"
#include "view_checks.hpp"

#include <mutex>

namespace gpuconv {

/// The calls of a plan whose arrays do not fit on its device. It takes host memory through one piece at a
/// time.
class Streaming {
public:
    /// `plan` is that of `piece`. Both it and `spec` must outlive this.
    Streaming(const CompiledPlan& plan, const CheckedSpec& spec, fusion::Problem piece)
        : plan_(plan), spec_(spec), piece_(std::move(piece)) {}

    /// Keeps a copy on the host, since each piece may need other kernels of a batch.
    void setKernel(backend::Queue& queue, const ConstView& taps);

    /// Calls take turns. Throws `LimitExceeded` for device memory.
    void apply(backend::Queue& queue, const CheckedCall& call);

private:
    const CompiledPlan& plan_;
    const CheckedSpec& spec_;
    fusion::Problem piece_;
    std::vector<std::byte> taps_;
    std::mutex mutex_;
};

} // namespace gpuconv
