#include "fusion/pipeline.hpp"

#include "fft/factoring.hpp"
#include "fusion/planner.hpp"
#include "fusion/reordering.hpp"
#include "fusion/speed/lengths.hpp"

#include <algorithm>

namespace gpuconv::fusion {
namespace {

bool hasOwnKernel(const Problem& problem) {
    return problem.kind == Problem::Kind::Convolution && problem.kernel.hasMemory;
}

/// Whether the pass that multiplies holds the bins of the fixed grid, and the whole of each sum over
/// channels.
bool canFuseSpectrum(const Problem& problem, int largestPrime, const Plan* owner) {
    const bool isExact = std::ranges::all_of(problem.axes, [&](const Axis& axis) {
        return !axis.isConvolved() ||
               (axis.outputShift == 0 && (owner != nullptr || fft::isSmooth(axis.grid, largestPrime)));
    });
    if (!isExact || problem.input.isMatrix || owner == nullptr) {
        return isExact && !problem.input.isMatrix;
    }
    const Adoption adoption(problem, *owner);
    return isOnFixedGrid(problem, *owner) && std::ranges::all_of(problem.axes, [&](const Axis& axis) {
               const int a = axis.isConvolved() ? adoption.problem.axisWithOrdinal(axis.ordinal) : -1;
               return !axis.isConvolved() || (a >= 0 && adoption.schedule.lengths[a] == axis.grid);
           });
}

} // namespace

Pipeline::Pipeline(const Job& job, const Target& target, const Plan* owner) {
    const int largestPrime = largestPrimeRadix(job.problem.type, target);
    Arena staged = job.staged;
    Stages stages;
    if (job.problem.isTransform()) {
        addTransform(stages, job.problem, largestPrime, staged);
    } else if (job.problem.onSpectrum && !canFuseSpectrum(job.problem, largestPrime, owner)) {
        addUnfusedFilter(stages, job.problem, largestPrime, staged);
        isFused = false;
    } else {
        stages.push_back(job.problem);
    }
    const std::size_t count = stages.size();
    separateStore(stages, staged);
    isFused = isFused && stages.size() == count;
    stages.insert(stages.end(), job.reductions.begin(), job.reductions.end());

    plans.reserve(stages.size()); // The first may become the owner.
    for (const Problem& stage : stages) {
        if (hasOwnKernel(stage) && owner != nullptr) {
            const auto [problem, schedule] = Adoption(stage, *owner);
            plans.emplace_back(problem, retiled(problem, schedule, target), target, staged);
        } else {
            const Problem problem = simplified(stage);
            plans.emplace_back(problem, chooseSchedule(problem, target), target, staged);
        }

        Plan& plan = plans.back();
        workspaceBytes = std::max(workspaceBytes, roundUp(plan.workspaceBytes, 4));
        owner = owner == nullptr && hasOwnKernel(stage) ? &plan : owner;
        if (plan.storage && !hasOwnKernel(stage)) {
            chirps.push_back({stage, plans.size() - 1, chirpMemory.add(plan.storage->bytes)});
            std::ranges::find_if(plan.passes, &Pass::multiplies)->spectrum = {Slot::Chirps, 0,
                                                                              chirps.back().byteOffset};
        }
    }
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
