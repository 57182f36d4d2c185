#include "fusion/pipeline.hpp"

#include "fft/factoring.hpp"
#include "fusion/launch.hpp"
#include "fusion/relay.hpp"
#include "fusion/reordering.hpp"
#include "fusion/speed/lengths.hpp"
#include "support/fail.hpp"

#include <algorithm>

namespace gpuconv::fusion {
namespace {

bool hasOwnKernel(const Problem& problem) {
    return problem.kind == Problem::Kind::Convolution && problem.kernel.hasMemory;
}

/// Whether the pass that multiplies holds the bins of the fixed grid, and the whole of each sum over
/// channels.
bool canFuseSpectrum(const Problem& problem, int largestPrime, const Plan* owner) {
    const auto isExact = [&](const Axis& axis) {
        return !axis.isConvolved() ||
               (axis.outputShift == 0 && (owner != nullptr || fft::isSmooth(axis.grid, largestPrime)));
    };
    if (problem.input.isMatrix || !std::ranges::all_of(problem.axes, isExact)) {
        return false;
    }
    if (owner == nullptr) {
        return true;
    }
    const Adoption adoption(problem, *owner);
    return isOnFixedGrid(problem, *owner) && std::ranges::all_of(problem.axes, [&](const Axis& axis) {
               const int a = axis.isConvolved() ? adoption.problem.axisWithOrdinal(axis.ordinal) : -1;
               return !axis.isConvolved() || (a >= 0 && adoption.schedule.lengths[a] == axis.grid);
           });
}

Stages stagesOf(const Job& job, bool isFused, int largestPrime, Arena& staged) {
    Stages stages;
    if (job.problem.isTransform()) {
        for (const Problem& part : job.parts.empty() ? Stages{job.problem} : job.parts) {
            addTransform(stages, part, largestPrime, staged);
        }
    } else if (isFused) {
        stages.push_back(job.problem);
    } else {
        addUnfusedFilter(stages, job.problem, largestPrime, staged);
    }
    return stages;
}

/// Whether one pass can take each stage that has totals.
bool canFuseTotals(const Stages& stages, const Target& target) {
    return std::ranges::all_of(stages, [&](const Problem& stage) {
        return !stage.hasTotals() || !rivalSchedules(simplified(stage), target, 1).empty();
    });
}

} // namespace

void Job::takeTotalsApart() {
    if (const std::optional<TotalsApart> apart = std::exchange(totalsApart, std::nullopt)) {
        preceding = apart->stages;
        problem.input.function = apart->function;
        staged = apart->staged;
    }
}

Pipeline::Pipeline(Job job, const Target& target, const Chooser& choose, const Plan* owner) {
    const int largestPrime = largestPrimeRadix(job.problem.type, target);
    isFused = !job.problem.onSpectrum || canFuseSpectrum(job.problem, largestPrime, owner);
    Arena staged = job.staged;
    Stages stages = stagesOf(job, isFused, largestPrime, staged);
    if (job.totalsApart && (owner != nullptr || !canFuseTotals(stages, target))) {
        job.takeTotalsApart();
        staged = job.staged;
        stages = stagesOf(job, isFused, largestPrime, staged);
    }
    const std::size_t count = stages.size();
    separateStore(stages, staged);
    isFused = isFused && stages.size() == count && job.preceding.empty();
    mainPlan_ = job.preceding.size();
    stages.insert(stages.begin(), job.preceding.begin(), job.preceding.end());
    stages.insert(stages.end(), job.reductions.begin(), job.reductions.end());

    plans.reserve(stages.size()); // The first may become the owner.
    for (const Problem& stage : stages) {
        if (hasOwnKernel(stage) && owner != nullptr) {
            const auto [problem, schedule] = Adoption(stage, *owner);
            plans.emplace_back(problem, retiled(problem, schedule, target), target, staged);
        } else {
            const Problem problem = simplified(stage);
            plans.emplace_back(problem, choose(problem, target), target, staged);
        }
        owner = owner == nullptr && hasOwnKernel(stage) ? &plans.back() : owner;
    }
    sizeWorkspace();
    if (job.workspaceLimit && workspaceBytes > *job.workspaceLimit) {
        limitWorkspace(*job.workspaceLimit, staged, target);
    }

    for (std::size_t p = 0; p < plans.size(); ++p) {
        if (Plan& plan = plans[p]; plan.storage && !hasOwnKernel(stages[p])) {
            chirps.push_back({stages[p], p, chirpMemory.add(plan.storage->bytes)});
            std::ranges::find_if(plan.passes, &Pass::multiplies)->spectrum = {Slot::Chirps, 0,
                                                                              chirps.back().byteOffset};
        }
    }
}

void Pipeline::sizeWorkspace() {
    Arena workspace;
    counterBytes = 0;
    for (const Plan& plan : plans) {
        workspace.bytes = std::max(workspace.bytes, roundUp(plan.workspaceBytes, 4));
        counterBytes = std::max(counterBytes, countersBuffer(countersOf(plan.passes)).spanBytes);
    }
    if (counterBytes > 0) {
        workspace.add(counterBytes);
    }
    workspaceBytes = workspace.bytes;
}

/// Takes the longest slices that fit, evened out. If none does, it gives up relays for their counters.
void Pipeline::limitWorkspace(std::int64_t limit, Arena staged, const Target& target) {
    const auto fitsInSlices = [&](std::int64_t sliceItems) {
        for (Plan& plan : plans) {
            plan = Plan(plan.problem, plan.schedule, target, staged, sliceItems);
        }
        sizeWorkspace();
        return workspaceBytes <= limit;
    };
    if (!fitsInSlices(1)) {
        for (Plan& plan : plans) {
            plan.schedule.relayLead.reset();
        }
        if (!fitsInSlices(1)) {
            fail(ErrorCode::LimitExceeded,
                 "the workspaceLimit is {} bytes, but the plan needs {} even if it takes one item at a time",
                 limit, workspaceBytes);
        }
    }

    const std::int64_t items = itemsOf(main().problem);
    std::int64_t fitting = 1;
    for (std::int64_t tooMany = items + 1; tooMany - fitting > 1;) {
        const std::int64_t middle = (fitting + tooMany) / 2;
        (fitsInSlices(middle) ? fitting : tooMany) = middle;
    }
    if (!fitsInSlices(ceilDivide(items, ceilDivide(items, fitting)))) {
        fitsInSlices(fitting);
    }
}

std::int64_t Pipeline::launches() const {
    std::int64_t count = 0;
    for (const Plan& plan : plans) {
        count += plan.launches();
    }
    return count;
}

std::vector<Pass> Pipeline::passes() const {
    std::vector<Pass> all;
    for (const Plan& plan : plans) {
        all.insert(all.end(), plan.passes.begin(), plan.passes.end());
    }
    return all;
}

std::int64_t Pipeline::kernelBytes() const {
    return hasOwnKernel(main().problem) ? main().storage->bytes : 0;
}

} // namespace gpuconv::fusion
