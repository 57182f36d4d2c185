#pragma once

#include "fusion/plan.hpp"
#include "fusion/stages.hpp"

namespace gpuconv::fusion {

/// A problem with the reductions that follow it.
struct Job {
    Problem problem; ///< Not simplified.
    Stages reductions;
    Arena staged; ///< The workspace that its functions and those use.

    bool operator==(const Job&) const = default;
};

/// The plans of a job, which run in turn. Most jobs have one.
struct Pipeline {
    /// With an `owner`, the problem has been fitted to that plan's kernel.
    Pipeline(const Job& job, const Target& target, const Plan* owner = nullptr);

    /// If the job has a kernel, this is the plan that multiplies by it.
    const Plan& main() const { return plans.front(); }

    std::vector<Pass> passes() const;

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
    bool isFused = true;
};

} // namespace gpuconv::fusion
