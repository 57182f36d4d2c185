#pragma once

#include "execution/compiled_plan.hpp"
#include "fusion/plan/taps_plan.hpp"

#include <future>

namespace gpuconv {

/// The passes between a kernel's taps and its stored spectrum, compiled on a device.
class CompiledTaps {
public:
    CompiledTaps(const Device& device, fusion::TapsPlan plan);

    /// Enqueues them. If they need more workspace than is `lent`, the first call allocates it. The caller
    /// orders its calls with one another, and with the other uses of what it lends.
    void run(backend::Queue& queue, std::span<const backend::Binding> taps, backend::Binding spectrum,
             const std::optional<View>& lent = std::nullopt);

    /// The same in the workspace of a plan, in turn with that plan's calls.
    void run(backend::Queue& queue, std::span<const backend::Binding> taps, backend::Binding spectrum,
             const CompiledPlan& lender);

private:
    bool fitsIn(const std::optional<View>& lent) const;

    Device device_;
    fusion::TapsPlan plan_;
    runtime::Executable executable_;
    std::optional<View> workspace_;
};

/// A plan with the passes that prepare its kernel, which compile side by side.
struct CompiledWithTaps {
    CompiledWithTaps(const Device& device, const PlanInfo& info);

    CompiledPlan plan;
    CompiledTaps prepare;

private:
    CompiledWithTaps(const Device& device, const PlanInfo& info, std::future<CompiledTaps> taps)
        : plan(device, info), prepare(taps.get()) {}
};

} // namespace gpuconv
