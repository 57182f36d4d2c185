#pragma once

#include "fusion/plan.hpp"
#include "fusion/planner.hpp"
#include "fusion/stages.hpp"

namespace gpuconv::fusion {

/// A problem with the reductions that follow it.
struct Job {
    Problem problem; ///< Not simplified.
    Stages reductions;
    Arena staged; ///< The workspace that its functions and those use.
    std::optional<std::int64_t> workspaceLimit;

    bool operator==(const Job&) const = default;
};

/// The plans of a job, which run in turn. Most jobs have one.
struct Pipeline {
    /// With an `owner`, the problem has been fitted to that plan's kernel.
    Pipeline(const Job& job, const Target& target, const Chooser& choose, const Plan* owner);

    /// If the job has a kernel, this is the plan that multiplies by it.
    const Plan& main() const { return plans.front(); }

    std::vector<Pass> passes() const;
    std::int64_t launches() const;

    /// Of the job's own kernel, if it has one.
    std::int64_t kernelBytes() const;

    /// A stage whose kernel is a formula, which is prepared once.
    struct Chirps {
        Problem problem;
        std::size_t plan = 0;
        std::int64_t byteOffset = 0;
    };

    std::vector<Plan> plans;
    std::vector<Chirps> chirps;
    Arena chirpMemory;
    std::int64_t workspaceBytes = 0;
    std::int64_t counterBytes = 0; ///< The end of the workspace, for the counters of relays.
    bool isFused = true;

private:
    void sizeWorkspace();
    void limitWorkspace(std::int64_t limit, Arena staged, const Target& target);
};

} // namespace gpuconv::fusion
