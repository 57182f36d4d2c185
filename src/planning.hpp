#pragma once

#include "access.hpp"
#include "checked_spec.hpp"
#include "fusion/pipeline.hpp"
#include "fusion/taps_plan.hpp"

namespace gpuconv {

struct PlanInfo::State {
    fusion::Pipeline pipeline;
    Target target;
    fusion::Problem problem; ///< Before it was simplified.

    /// Set if the arrays do not fit on the device. The pipeline is then that of this piece.
    std::optional<fusion::Problem> piece;
    std::int64_t pieces = 1;
};

inline const fusion::Plan& planOf(const PlanInfo& info) {
    return detail::Access::state(info).pipeline.main();
}

/// The passes that prepare the kernel of a plan that chose its layout.
fusion::TapsPlan tapsPlanOf(const PlanInfo& info);

/// Plans a job whole, or refuses one that needs a feature that the target lacks. With an `owner`, the problem
/// has been fitted to the kernel of that plan.
PlanInfo makePlan(const fusion::Job& job, const Target& target, const fusion::Plan* owner = nullptr);

/// The same, but in pieces if the arrays do not fit in the target's memory. Throws `LimitExceeded` if no
/// piece does.
PlanInfo planWithinMemory(const CheckedSpec& spec, const Target& target);

} // namespace gpuconv
