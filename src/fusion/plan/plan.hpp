#pragma once

#include "fusion/plan/pass.hpp"
#include "fusion/plan/pass_builder.hpp"
#include "fusion/problem/temporaries.hpp"
#include "support/target.hpp"

namespace gpuconv::fusion {

/// A schedule worked out into the passes of `apply`. With p passes in the schedule a convolution has 2p - 1
/// and a transform p, and one more if the result has to be copied or folded into the output.
struct Plan {
    /// Adds the arrays between its passes to `temporaries`. With `sliceItems`, it takes so many of the batch
    /// at a time.
    Plan(CanonicalProblem problem, Schedule schedule, const Target& target, Temporaries& temporaries,
         std::int64_t sliceItems = 0);

    /// For the whole batch.
    std::int64_t launches() const;

    /// The axis of the grid that transforms an axis of the spec's problem, or -1.
    int transformOf(const Axis& axis) const;

    CanonicalProblem problem;
    Schedule schedule; ///< With its bin order and stored scale.
    Grid grid;
    std::shared_ptr<const SpectrumLayout> spectrumLayout; ///< Null if there is no kernel.
    std::vector<Pass> passes;

private:
    void attachSpectrum(Pass& pass);
    void joinLastPasses(std::size_t middle, const Progress& start, const Target& target);
};

/// Those of the batch that a call may shorten; else 1.
std::int64_t itemsOf(const Problem& problem);

/// Whether a plan's transform lengths are those of the fixed grid of `problem`, which is the spec's.
bool isOnFixedGrid(const Problem& problem, const Plan& plan);

/// That of the last factors.
PassRole lastRoleOf(const Problem& problem);

/// The problem that the transform's passes solve. Its output is just the support of the real one, which in
/// an adjoint may be longer or shorter than the array.
Problem unfolded(Problem problem);

/// Whether a plan of one pass would overwrite samples that other work-groups have yet to read.
bool overwritesInput(const Problem& problem, const Grid& grid, const Tiling& tiling);

/// A problem that `withLagsOf` has fitted to the kernel of `owner`, in canonical form, and the schedule of
/// `owner` on its axes. They store a spectrum alike.
struct SharedSchedule {
    SharedSchedule(const Problem& fitted, const Plan& owner);

    CanonicalProblem problem;
    Schedule schedule;
};

} // namespace gpuconv::fusion
