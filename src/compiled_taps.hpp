#pragma once

#include "compiled_plan.hpp"
#include "fusion/taps_plan.hpp"

namespace gpuconv {

/// The passes between a kernel's taps and its stored spectrum, compiled on a device.
class CompiledTaps {
public:
    /// The arguments are those of `TapsPlan`.
    CompiledTaps(const Device& device, const fusion::Problem& problem, const PlanInfo& owner,
                 fusion::TapsPlan::Direction direction);

    /// Enqueues them. If they need more workspace than is `lent`, the first call allocates it.
    void run(backend::Queue& queue, std::span<const backend::Binding> taps, backend::Binding spectrum,
             const std::optional<View>& lent = std::nullopt);

private:
    Device device_;
    fusion::TapsPlan plan_;
    runtime::Executable executable_;
    std::optional<View> workspace_;
};

/// A problem's own plan with the passes that prepare its kernel. Nothing is allocated yet.
struct CompiledProblem {
    /// `plan` gives one for `problem`, or for a piece of it.
    static CompiledProblem on(const Device& device, const fusion::Problem& problem,
                              const std::function<PlanInfo(const Target&)>& plan);

    CompiledPlan plan;
    CompiledTaps prepare;
};

} // namespace gpuconv
