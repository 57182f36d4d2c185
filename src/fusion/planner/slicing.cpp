#include "fusion/planner/slicing.hpp"

#include "fusion/plan/taps_passes.hpp"
#include "support/fail.hpp"

#include <algorithm>

namespace gpuconv::fusion {
namespace {

/// The order in which several plans take the slices of a batch.
enum class SliceOrder {
    PlanByPlan,   ///< Each plan takes all slices before the next starts. The arrays between them are whole.
    SliceBySlice, ///< All plans take one slice before any takes the next.
};

/// Whether the results of an item overwrite no samples of another.
bool writesOnlyOwnItem(const Problem& problem) {
    const auto bytesOf = [&](Array array, const Axis& axis) {
        return (axis.*array.line).stride * sizeOf((problem.*array.operand).type);
    };
    const auto liesAlike = [&](const Axis& axis) {
        return axis.input.count == axis.output.count &&
               bytesOf(inputArray, axis) == bytesOf(outputArray, axis);
    };
    const auto staysInItem = [&](Array array) {
        std::int64_t span = sizeOf((problem.*array.operand).type);
        for (const Axis& axis : std::span(problem.axes).subspan(1)) {
            span += ((axis.*array.line).count - 1) * std::abs(bytesOf(array, axis));
        }
        return span <= std::abs(bytesOf(array, problem.axes.front()));
    };
    return !problem.inPlace || !problem.isTransform() ||
           (std::ranges::all_of(problem.axes, liesAlike) &&
            sizeOf(problem.input.type) == sizeOf(problem.output.type)) ||
           (liesAlike(problem.axes.front()) && staysInItem(inputArray) && staysInItem(outputArray));
}

/// Finds the longest slice that fits by bisection. Each trial replans the pipeline in place.
class Slicer {
public:
    Slicer(Pipeline& pipeline, const Job& job, const Resplit& resplit)
        : pipeline_(pipeline), job_(job), resplit_(resplit), leastBytes_(pipeline.workspace.bytes) {
        for (const Plan& plan : pipeline.plans) {
            items_ = std::max(items_, itemsOf(plan.problem));
        }
    }

    /// Leaves the pipeline planned for as few slices as fit, of even lengths if possible. Returns false if
    /// not even one item fits.
    bool takeLongestSlices() {
        const std::int64_t byPlan = job_.temporaries.hasSliced() ? 0 : longestSlice(SliceOrder::PlanByPlan);
        const bool mayInterleave = pipeline_.plans.size() > 1 && writesOnlyOwnItem(job_.problem);
        const std::int64_t bySlice = mayInterleave ? longestSlice(SliceOrder::SliceBySlice) : 0;
        const std::int64_t longest = std::max(byPlan, bySlice);
        if (longest == 0) {
            return false;
        }
        const SliceOrder order = bySlice > byPlan ? SliceOrder::SliceBySlice : SliceOrder::PlanByPlan;
        const std::int64_t evenedOut = ceilDivide(items_, ceilDivide(items_, longest));
        return fits(order, evenedOut) || fits(order, longest);
    }

    /// The smallest workspace that any trial needed.
    std::int64_t leastBytes() const { return leastBytes_; }

private:
    /// The most items in a slice that fits in this order, or 0 if none does.
    std::int64_t longestSlice(SliceOrder order) {
        if (!fits(order, 1)) {
            return 0;
        }
        std::int64_t fitting = 1;
        for (std::int64_t tooMany = items_ + 1; tooMany - fitting > 1;) {
            const std::int64_t middle = (fitting + tooMany) / 2;
            (fits(order, middle) ? fitting : tooMany) = middle;
        }
        return fitting;
    }

    /// Replans the pipeline for slices of `sliceItems` items, and returns whether its workspace is then
    /// within the limit.
    bool fits(SliceOrder order, std::int64_t sliceItems) {
        const bool interleaves = order == SliceOrder::SliceBySlice;
        Temporaries& temporaries = pipeline_.temporaries = job_.temporaries;
        temporaries.sliceItems = interleaves ? sliceItems : 0;
        const std::vector<CanonicalProblem> problems = resplit_(temporaries);

        bool slicesAll = true;
        for (std::size_t p = 0; p < problems.size(); ++p) {
            Plan& plan = pipeline_.plans[p];
            plan = Plan(problems[p], plan.schedule, pipeline_.target, temporaries, sliceItems);
            plan.passes.front().mapping.opensSlice = p == 0 || !interleaves;
            if (hasVariableChirp(plan.problem)) {
                prepareChirpInEachCall(plan.problem, plan, pipeline_.target, temporaries);
                plan.chirpPasses.front().mapping.opensSlice =
                    std::exchange(plan.passes.front().mapping.opensSlice, false);
            }
            slicesAll = slicesAll &&
                        (plan.passes.front().mapping.sliceItems > 0 || itemsOf(plan.problem) <= sliceItems);
        }
        if (interleaves && !slicesAll) {
            return false;
        }
        pipeline_.finish();
        leastBytes_ = std::min(leastBytes_, pipeline_.workspace.bytes);
        return pipeline_.workspace.bytes <= job_.workspaceLimit;
    }

    Pipeline& pipeline_;
    const Job& job_;
    const Resplit& resplit_;
    std::int64_t leastBytes_;
    std::int64_t items_ = 1;
};

} // namespace

void takeInSlices(Pipeline& pipeline, const Job& job, const Resplit& resplit) {
    // One pass needs no workspace to hand its data on.
    for (Plan& plan : pipeline.plans) {
        plan.schedule = inOnePass(plan.problem, plan.schedule, pipeline.target).value_or(plan.schedule);
    }
    Slicer slicer(pipeline, job, resplit);
    if (slicer.takeLongestSlices()) {
        return;
    }

    // Relays need workspace for their counters.
    for (Plan& plan : pipeline.plans) {
        plan.schedule.relayLead.reset();
    }
    if (slicer.takeLongestSlices()) {
        return;
    }
    // A blocked product needs workspace for its bins.
    for (Plan& plan : pipeline.plans) {
        if (plan.schedule.product) {
            plan.schedule = retiled(plan.problem, plan.schedule, pipeline.target, {Multiply::Fused});
            plan.schedule.relayLead.reset();
        }
    }
    if (slicer.takeLongestSlices()) {
        return;
    }
    const bool hasItems = job.problem.axes.front().extent.countsItems();
    fail(ErrorCode::LimitExceeded, "the workspaceLimit is {} bytes, but the plan needs {}{}",
         job.workspaceLimit.value_or(0), slicer.leastBytes(),
         hasItems ? " even if it takes one item at a time"
                  : fmt::format(", and cannot go in slices: {}", reasonForWholeBatch(job)));
}

} // namespace gpuconv::fusion
