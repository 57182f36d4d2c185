#pragma once

#include "fusion/plan/pass_sequence.hpp"
#include "fusion/plan/plan.hpp"
#include "fusion/planner/planner.hpp"
#include "fusion/problem/job.hpp"

namespace gpuconv::fusion {

/// The plans of a job, which run in turn. Most jobs have one.
struct Pipeline {
    /// With an `owner`, the problem has been fitted to that plan's kernel.
    Pipeline(Job job, const Target& target, const Chooser& choose, const Plan* owner);

    /// The first for the problem itself. If that has a kernel, this one multiplies by it.
    const Plan& main() const { return plans[mainPlan_]; }

    std::vector<Pass> passes() const;
    PassSequence sequence() const;
    std::int64_t launches() const;

    /// Of the job's own kernel, if it has one.
    std::int64_t filterBytes() const;

    /// A stage whose kernel is a formula, which is prepared once.
    struct Chirps {
        Problem problem;
        std::size_t plan = 0;
        std::int64_t byteOffset = 0;
    };

    Target target;
    std::vector<Plan> plans;
    Temporaries temporaries;
    WorkspaceLayout workspace;
    std::vector<Chirps> chirps;
    std::int64_t chirpBytes = 0;
    bool isFused = true;

private:
    std::size_t mainPlan_ = 0;
};

} // namespace gpuconv::fusion
