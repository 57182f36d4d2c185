#include "fusion/planner/pipeline.hpp"

#include "fft/factoring.hpp"
#include "fusion/plan/taps_passes.hpp"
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

Stages stagesOf(const Job& job, bool isFused, int largestPrime, Temporaries& temporaries) {
    Stages stages;
    if (job.problem.isTransform()) {
        for (const Problem& part : job.parts.empty() ? Stages{job.problem} : job.parts) {
            addTransform(stages, part, largestPrime, temporaries);
        }
    } else if (isFused) {
        stages.push_back(job.problem);
    } else {
        addUnfusedFilter(stages, job.problem, largestPrime, temporaries);
    }
    return stages;
}

/// Whether one pass can take each stage that has totals.
bool canFuseTotals(const Stages& stages, const Target& target) {
    return std::ranges::all_of(stages, [&](const Problem& stage) {
        return !stage.hasTotals() || !rivalSchedules(CanonicalProblem(stage), target, 1).empty();
    });
}

} // namespace

Pipeline::Pipeline(Job job, const Target& targetToPlanFor, const Chooser& choose, const Plan* owner)
    : target(targetToPlanFor) {
    const int largestPrime = largestPrimeRadix(job.problem.type, target);
    const bool fusesSpectrum = !job.problem.onSpectrum || canFuseSpectrum(job.problem, largestPrime, owner);
    if (Temporaries unused = job.temporaries;
        job.totalsApart &&
        (owner != nullptr || !canFuseTotals(stagesOf(job, fusesSpectrum, largestPrime, unused), target))) {
        job.takeTotalsApart();
    }
    const auto allStages = [&](Temporaries& between) {
        Stages stages = stagesOf(job, fusesSpectrum, largestPrime, between);
        const std::size_t count = stages.size();
        separateStore(stages, between);
        isFused = fusesSpectrum && stages.size() == count && job.preceding.empty();
        stages.insert(stages.begin(), job.preceding.begin(), job.preceding.end());
        stages.insert(stages.end(), job.reductions.begin(), job.reductions.end());
        return stages;
    };
    temporaries = job.temporaries;
    const Stages stages = allStages(temporaries);
    mainPlan_ = job.preceding.size();

    std::vector<const Plan*> owners;
    plans.reserve(stages.size()); // The first may become the owner.
    for (const Problem& stage : stages) {
        owners.push_back(hasOwnKernel(stage) ? owner : nullptr);
        if (owners.back() != nullptr) {
            const auto [problem, schedule] = Adoption(stage, *owner);
            plans.emplace_back(problem, retiled(problem, schedule, target), target, temporaries);
        } else {
            const CanonicalProblem problem(stage);
            plans.emplace_back(problem, choose(problem, target), target, temporaries);
        }
        owner = owner == nullptr && hasOwnKernel(stage) ? &plans.back() : owner;
    }
    workspace = placeTemporaries(passes(), temporaries);

    if (job.workspaceLimit && workspace.bytes > *job.workspaceLimit) {
        takeInSlices(*this, job, [&](Temporaries& sliced) {
            std::vector<CanonicalProblem> problems;
            for (const Problem& stage : allStages(sliced)) {
                const Plan* const ownerOfStage = owners[problems.size()];
                problems.push_back(ownerOfStage != nullptr ? Adoption(stage, *ownerOfStage).problem
                                                           : CanonicalProblem(stage));
            }
            return problems;
        });
    }

    for (std::size_t p = 0; p < plans.size(); ++p) {
        if (Plan& plan = plans[p]; plan.storage && !hasOwnKernel(stages[p])) {
            const std::int64_t offset = roundUp(chirpBytes, lineBytes);
            chirps.push_back({stages[p], p, offset});
            chirpBytes = offset + plan.storage->bytes;
            std::ranges::find_if(plan.passes, &Pass::multiplies)->spectrum = {Slot::Chirps, 0, offset};
        }
    }
}

PassSequence Pipeline::sequence() const {
    PassSequence all{.passes = passes(), .workspace = workspace, .chirpBytes = chirpBytes};
    for (const auto& [problem, plan, byteOffset] : chirps) {
        all.chirpSetups.push_back(preparationOf(problem, plans[plan], target, byteOffset));
    }
    return all;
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
