#pragma once

#include "fusion/plan/taps_plan.hpp"
#include "fusion/planner/pipeline.hpp"
#include "runtime/handles.hpp"
#include "spec/checked_spec.hpp"
#include "support/hidden.hpp"
#include "tuning/scheduler.hpp"

namespace gpuconv {

struct GPUCONV_HIDDEN PlanInfo::State {
    fusion::Pipeline pipeline;
    Target target;
    fusion::Problem problem; ///< Before it was simplified.
    Provenance provenance;

    /// The passes that prepare the kernel, if the plan chose its layout.
    std::optional<fusion::TapsPlan> taps;

    /// Set if the arrays do not fit on the device. The pipeline is then that of this piece.
    std::optional<fusion::Problem> piece;
    std::int64_t pieces = 1;
};

inline const fusion::Plan& planOf(const PlanInfo& info) {
    return stateOf(info).pipeline.main();
}

/// The passes that prepare the kernel of a plan that chose its layout.
const fusion::TapsPlan& tapsPlanOf(const PlanInfo& info);

/// Plans a job whole, or refuses one that needs a feature that the target lacks. With an `owner`, the problem
/// has been fitted to the kernel of that plan. With no scheduler, it estimates.
PlanInfo makePlan(const fusion::Job& job, const Target& target, const fusion::Plan* owner = nullptr,
                  Scheduler* scheduler = nullptr);

/// The same, but in pieces if the arrays do not fit in the target's memory. Throws `LimitExceeded` if no
/// piece does.
PlanInfo planWithinMemory(const CheckedSpec& spec, const Target& target, Scheduler* scheduler = nullptr);

} // namespace gpuconv
