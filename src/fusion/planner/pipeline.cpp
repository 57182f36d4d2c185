#include "fusion/planner/pipeline.hpp"

#include "fft/factoring.hpp"
#include "fusion/plan/taps_passes.hpp"
#include "fusion/planner/lengths.hpp"
#include "fusion/planner/slicing.hpp"

#include <algorithm>

namespace gpuconv::fusion {
namespace {

/// Whether `onSpectrum` can run in the pass that multiplies. That pass must then hold the bins of the fixed
/// grid, and the whole of each sum over channels.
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
    const SharedSchedule shared(problem, *owner);
    return isOnFixedGrid(problem, *owner) && std::ranges::all_of(problem.axes, [&](const Axis& axis) {
               const int a = axis.isConvolved() ? shared.problem.axisWithOrdinal(axis.ordinal) : -1;
               return !axis.isConvolved() || (a >= 0 && shared.schedule.lengths[a] == axis.grid);
           });
}

/// The problems that do the work of a job's own problem. `isFused` says whether `onSpectrum` can be fused.
Problems problemsOf(const Job& job, bool isFused, int largestPrime, Temporaries& temporaries) {
    Problems problems;
    if (job.problem.isTransform()) {
        for (const Problem& part : job.parts.empty() ? Problems{job.problem} : job.parts) {
            addTransform(problems, part, largestPrime, temporaries);
        }
    } else if (isFused) {
        problems.push_back(job.problem);
    } else {
        addUnfusedSpectralMap(problems, job.problem, largestPrime, temporaries);
    }
    return problems;
}

/// Whether every problem that has totals can be done in one pass, as totals require.
bool canFuseTotals(const Problems& problems, const Target& target) {
    return std::ranges::all_of(problems, [&](const Problem& given) {
        return !given.hasTotals() || !rivalSchedules(CanonicalProblem(given), target, 1).empty();
    });
}

} // namespace

Pipeline::Pipeline(Job job, const Target& targetToPlanFor, const Chooser& choose, const Plan* owner)
    : target(targetToPlanFor) {
    const int largestPrime = largestPrimeRadix(job.problem.type, target);
    const bool fusesSpectrum = !job.problem.onSpectrum || canFuseSpectrum(job.problem, largestPrime, owner);
    if (Temporaries unused = job.temporaries;
        job.totalsApart &&
        (owner != nullptr || !canFuseTotals(problemsOf(job, fusesSpectrum, largestPrime, unused), target))) {
        job.takeTotalsApart();
    }
    const auto allProblems = [&](Temporaries& between) {
        Problems problems = problemsOf(job, fusesSpectrum, largestPrime, between);
        const std::size_t count = problems.size();
        separateStore(problems, job.problem.inPlace, between);
        isFused = fusesSpectrum && problems.size() == count && job.preceding.empty();
        problems.insert(problems.begin(), job.preceding.begin(), job.preceding.end());
        problems.insert(problems.end(), job.reductions.begin(), job.reductions.end());
        return problems;
    };
    temporaries = job.temporaries;
    const Problems problems = allProblems(temporaries);
    mainPlan_ = job.preceding.size();

    std::vector<const Plan*> owners;
    plans.reserve(problems.size()); // `owner` may come to point into `plans`, which must not move.
    for (const Problem& given : problems) {
        owners.push_back(given.hasOwnFilter() ? owner : nullptr);
        if (owners.back() != nullptr) {
            const auto [problem, schedule] = SharedSchedule(given, *owner);
            plans.emplace_back(problem, retiled(problem, schedule, target), target, temporaries);
        } else {
            const CanonicalProblem problem(given);
            plans.emplace_back(problem, choose(problem, target), target, temporaries);
            prepareChirpInEachCall(given, plans.back(), target, temporaries);
        }
        owner = owner == nullptr && given.hasOwnFilter() ? &plans.back() : owner;
    }
    workspace = placeTemporaries(passes(), temporaries);

    if (job.workspaceLimit && workspace.bytes > *job.workspaceLimit) {
        takeInSlices(*this, job, [&](Temporaries& sliced) {
            std::vector<CanonicalProblem> canonical;
            for (const Problem& given : allProblems(sliced)) {
                const Plan* const ownerOfGiven = owners[canonical.size()];
                canonical.push_back(ownerOfGiven != nullptr ? SharedSchedule(given, *ownerOfGiven).problem
                                                            : CanonicalProblem(given));
            }
            return canonical;
        });
    }
    placeChirps(problems);
}

void Pipeline::placeChirps(const Problems& problems) {
    for (std::size_t p = 0; p < plans.size(); ++p) {
        if (Plan& plan = plans[p];
            plan.spectrumLayout && !problems[p].hasOwnFilter() && !hasVariableChirp(problems[p])) {
            const std::int64_t offset = roundUp(chirpBytes, cacheLineBytes);
            chirps.push_back({problems[p], p, offset});
            chirpBytes = offset + plan.spectrumLayout->bytes;
            std::ranges::find_if(plan.passes, &Pass::multiplies)->spectrum = {BufferRole::Chirps, 0, offset};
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
        all.insert(all.end(), plan.chirpPasses.begin(), plan.chirpPasses.end());
        all.insert(all.end(), plan.passes.begin(), plan.passes.end());
    }
    return all;
}

std::int64_t Pipeline::filterBytes() const {
    return main().problem.hasOwnFilter() ? main().filterBytes() : 0;
}

} // namespace gpuconv::fusion
