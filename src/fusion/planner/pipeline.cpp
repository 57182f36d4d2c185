#include "fusion/planner/pipeline.hpp"

#include "fft/factoring.hpp"
#include "fusion/plan/relay.hpp"
#include "fusion/planner/lengths.hpp"
#include "fusion/planner/slicing.hpp"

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

Stages stagesOf(const Job& job, bool isFused, int largestPrime, Staging& staged) {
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

Pipeline::Pipeline(Job job, const Target& target, const Chooser& choose, const Plan* owner) {
    const int largestPrime = largestPrimeRadix(job.problem.type, target);
    const bool fusesSpectrum = !job.problem.onSpectrum || canFuseSpectrum(job.problem, largestPrime, owner);
    if (Staging unused;
        job.totalsApart &&
        (owner != nullptr || !canFuseTotals(stagesOf(job, fusesSpectrum, largestPrime, unused), target))) {
        job.takeTotalsApart();
    }
    const auto allStages = [&](Staging& staging) {
        Stages stages = stagesOf(job, fusesSpectrum, largestPrime, staging);
        const std::size_t count = stages.size();
        separateStore(stages, staging);
        isFused = fusesSpectrum && stages.size() == count && job.preceding.empty();
        stages.insert(stages.begin(), job.preceding.begin(), job.preceding.end());
        stages.insert(stages.end(), job.reductions.begin(), job.reductions.end());
        return stages;
    };
    Staging staging{job.staged};
    const Stages stages = allStages(staging);
    mainPlan_ = job.preceding.size();

    std::vector<const Plan*> owners;
    plans.reserve(stages.size()); // The first may become the owner.
    for (const Problem& stage : stages) {
        owners.push_back(hasOwnKernel(stage) ? owner : nullptr);
        if (owners.back() != nullptr) {
            const auto [problem, schedule] = Adoption(stage, *owner);
            plans.emplace_back(problem, retiled(problem, schedule, target), target, staging.arena);
        } else {
            const Problem problem = simplified(stage);
            plans.emplace_back(problem, choose(problem, target), target, staging.arena);
        }
        owner = owner == nullptr && hasOwnKernel(stage) ? &plans.back() : owner;
    }
    sizeWorkspace();

    if (job.workspaceLimit && workspaceBytes > *job.workspaceLimit) {
        takeInSlices(*this, job, target, [&](Staging& sliced) {
            Stages problems = allStages(sliced);
            for (std::size_t p = 0; p < problems.size(); ++p) {
                problems[p] = owners[p] != nullptr ? Adoption(problems[p], *owners[p]).problem
                                                   : simplified(problems[p]);
            }
            return problems;
        });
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
        counterBytes = std::max(counterBytes, countersOf(plan.passes) * ir::bytesOf(ir::Scalar::Int32));
    }
    if (counterBytes > 0) {
        workspace.add(counterBytes);
    }
    workspaceBytes = workspace.bytes;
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
