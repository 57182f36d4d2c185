#pragma once

#include "fusion/planner/pipeline.hpp"
#include "spec/checked_spec.hpp"
#include "tuning/scheduler.hpp"

#include <gpuconv/plan_info.hpp>

namespace gpuconv {

/// All that planning decides about a job, with nothing compiled yet. A `PlanInfo` is a view of it.
struct detail::JobPlan {
    fusion::Pipeline pipeline;
    fusion::Problem problem; ///< The job's, with the axes of its spec.
    Provenance provenance;

    /// The passes that turn the kernel's taps into its stored spectrum. A plan has none if it has no kernel,
    /// or takes one that was prepared for another plan.
    std::optional<fusion::PassSequence> prepare;

    /// Set if the arrays do not fit on the device. The pipeline is then that of this piece.
    std::optional<fusion::Problem> piece;
    std::int64_t pieces = 1;

    std::string describe() const;
};

using detail::JobPlan;

/// Plans a job whole, or refuses one that needs a feature that the target lacks. With an `owner`, the problem
/// has been fitted to the kernel of that plan. With no scheduler, the cost model chooses.
JobPlan makePlan(const fusion::Job& job, const Target& target, const fusion::Plan* owner = nullptr,
                 Scheduler* scheduler = nullptr);

/// Plans a spec's job whole, or in pieces if its arrays do not fit in the target's memory. Throws
/// `LimitExceeded` if no piece does.
JobPlan planWithinMemory(const CheckedSpec& spec, const Target& target, Scheduler* scheduler = nullptr);

} // namespace gpuconv
