#pragma once

#include "fusion/planner/pipeline.hpp"
#include "spec/checked_spec.hpp"
#include "tuning/scheduler.hpp"

#include <gpuconv/plan_info.hpp>

namespace gpuconv {

/// All that planning decides about a job, with nothing compiled yet. A `PlanInfo` is a view of it.
struct detail::JobPlan {
    fusion::Pipeline pipeline;
    fusion::Problem problem; ///< The job's problem, with its axes as the spec has them.
    Provenance provenance;

    /// The passes that turn the filter's taps into its stored spectrum. A plan has none if it has no filter,
    /// or takes one that was prepared for another plan.
    std::optional<fusion::PassSequence> prepare;

    /// The problem of one piece, if the arrays do not fit on the device. `pipeline` is then for that piece.
    std::optional<fusion::Problem> piece;
    std::int64_t pieces = 1;

    std::string describe() const;
};

using detail::JobPlan;

/// Plans a job whole, whether or not its arrays fit in memory. Throws `Unsupported` if it needs double
/// arithmetic that the target lacks. If `owner` is not null, the job's problem must have been fitted to the
/// filter of that plan. With no scheduler, the cost model chooses the schedules.
JobPlan makePlan(const fusion::Job& job, const Target& target, const fusion::Plan* owner = nullptr,
                 Scheduler* scheduler = nullptr);

/// Plans a spec's job whole, or in pieces if its arrays do not fit in the target's memory. Throws
/// `LimitExceeded` if no piece does.
JobPlan planWithinMemory(const CheckedSpec& spec, const Target& target, Scheduler* scheduler = nullptr);

} // namespace gpuconv
