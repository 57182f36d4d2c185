#pragma once

#include "fusion/plan/pass.hpp"
#include "fusion/plan/pass_builder.hpp"
#include "fusion/problem/temporaries.hpp"
#include "support/target.hpp"

namespace gpuconv::fusion {

/// A schedule worked out into the passes of `apply`. With a `passCount` of p, a convolution has 2p - 1
/// and a transform p, and one more if the result has to be copied or folded into the output. A blocked
/// product adds two.
struct Plan {
    /// Builds the passes, and adds the arrays between them to `temporaries`. If `sliceItems` is positive, the
    /// plan takes that many items of the batch at a time, unless a slice in place would overwrite other
    /// items.
    Plan(CanonicalProblem problem, Schedule schedule, const Target& target, Temporaries& temporaries,
         std::int64_t sliceItems = 0);

    /// How many launches the whole batch takes, over all its slices.
    std::int64_t launches() const;

    /// The size of the buffer that holds the stored spectrum and the kept taps.
    std::int64_t filterBytes() const;

    /// The axis of the grid that transforms an axis of the spec's problem, or -1.
    int transformOf(const Axis& axis) const;

    CanonicalProblem problem;
    Schedule schedule; ///< The given schedule, with `binOrder` and `storedScale` filled in.
    Grid grid;
    std::shared_ptr<const SpectrumLayout>
        spectrumLayout; ///< Null if there is no filter, and in a direct sum.
    std::optional<KeptTaps> keptTaps;
    std::vector<Pass> passes;

    /// These run before `passes`, if the filter is a chirp whose length each call gives. They write its
    /// spectrum to a temporary.
    std::vector<Pass> chirpPasses;

    /// These run after `passes`, and finish reductions. See `addFinishing`.
    std::vector<Pass> finishingPasses;

private:
    void addPasses(const Problem& solved, PassBuilder& builder, bool mends, const Target& target,
                   Temporaries& temporaries);
    void addProduct(const PassBuilder& builder, const Progress& progress, const PassChoice& choice,
                    const Target& target, Temporaries& temporaries);
    void attachSpectrum(Pass& pass, const Pass& lastForward, const Target& target);
    void joinLastPasses(std::size_t middle, const Progress& start, const Target& target);
};

/// The most items that a call may take, or 1 if the problem's batch is not variable.
std::int64_t itemsOf(const Problem& problem);

/// Whether a plan's transform lengths are those of the fixed grid of `problem`, which must have the axes of
/// its spec.
bool isOnFixedGrid(const Problem& problem, const Plan& plan);

/// The role of the pass that takes a schedule's last factors: `Convolve`, `Analyse` or `Synthesise`.
PassRole lastRoleOf(const Problem& problem);

/// The problem that the transform's passes solve, before any pass that copies or folds their result into the
/// output. It differs from `problem` in an adjoint, where the support of the output may be longer or shorter
/// than the array: here the output is just that support.
Problem unfolded(Problem problem);

/// The grid on which a schedule solves a problem, which must be unfolded.
Grid gridOf(const Problem& problem, const Schedule& schedule);

/// Whether a plan of one pass would overwrite samples that other work-groups have yet to read.
bool overwritesInput(const Problem& problem, const Grid& grid, const Tiling& tiling);

/// What a problem needs in order to use the filter that the plan `owner` prepared: its canonical form, and
/// the schedule of `owner` carried over to its axes. Both plans then lay the stored spectrum out alike.
/// `fitted` is a problem that `withLagsOf` has fitted to that filter.
struct SharedSchedule {
    SharedSchedule(const Problem& fitted, const Plan& owner);

    CanonicalProblem problem;
    Schedule schedule;
};

} // namespace gpuconv::fusion
