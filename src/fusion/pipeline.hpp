#pragma once

#include "fusion/plan.hpp"
#include "fusion/planner.hpp"
#include "fusion/stages.hpp"

namespace gpuconv::fusion {

/// The totals of an input's function as stages of their own, and the function that reads their results.
struct TotalsApart {
    Stages stages;
    std::shared_ptr<const Function> function;
    Arena staged; ///< With that of its job.

    bool operator==(const TotalsApart&) const = default;
};

/// A problem with the reductions that precede it and follow it.
struct Job {
    Problem problem; ///< Not simplified.
    Stages parts;    ///< If there are any, these transforms do the problem's work.
    Stages preceding;
    Stages reductions;
    Arena staged;                           ///< The workspace that its functions and those use.
    std::optional<TotalsApart> totalsApart; ///< For when the problem's totals cannot be fused.
    std::optional<std::int64_t> workspaceLimit;

    /// If positive, `staged` ends with an array of so many bytes an item, which its functions address from
    /// the first item of the current slice.
    std::int64_t slicedItemBytes = 0;

    void takeTotalsApart();

    bool operator==(const Job&) const = default;
};

/// Why a call cannot take only some items along axis 0, for a job whose first axis has no `perItem`.
std::string_view reasonForWholeBatch(const Job& job);

/// The plans of a job, which run in turn. Most jobs have one.
struct Pipeline {
    /// With an `owner`, the problem has been fitted to that plan's kernel.
    Pipeline(Job job, const Target& target, const Chooser& choose, const Plan* owner);

    /// The first for the problem itself. If that has a kernel, this one multiplies by it.
    const Plan& main() const { return plans[mainPlan_]; }

    std::vector<Pass> passes() const;
    std::int64_t launches() const;

    /// Of the job's own kernel, if it has one.
    std::int64_t kernelBytes() const;

    /// Sets `workspaceBytes` and `counterBytes` to what the plans need.
    void sizeWorkspace();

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
    std::size_t mainPlan_ = 0;
};

} // namespace gpuconv::fusion
