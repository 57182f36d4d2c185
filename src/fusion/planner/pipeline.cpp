#include "fusion/planner/pipeline.hpp"

#include "fft/factoring.hpp"
#include "fusion/plan/finishing.hpp"
#include "fusion/plan/occupancy.hpp"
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

/// How a job is split into problems.
struct Splitting {
    const Target& target;
    const Plan* owner;
    bool goesAxisByAxis;

    /// The problems that do the work of the job's own problem. Clears `isFused` if an operation needs some of
    /// its own.
    Problems of(const Job& job, Temporaries& temporaries, bool& isFused) const {
        Problems wholes = job.parts.empty() ? Problems{job.problem} : job.parts;
        separateStore(wholes, job.problem.inPlace, temporaries);
        isFused = isFused && !(job.problem.output.function && job.problem.output.function->readsChannels);

        Problems problems;
        for (const Problem& whole : wholes) {
            const int largestPrime = largestPrimeOfGrid(whole, target);
            if (whole.isTransform()) {
                addTransform(problems, whole, largestPrime, temporaries,
                             goesAxisByAxis ? tileCapacity(whole.type, target) / 2 + 1 : 0);
            } else if (!whole.onSpectrum || canFuseSpectrum(whole, largestPrime, owner)) {
                problems.push_back(whole);
            } else {
                addUnfusedSpectralMap(problems, whole, largestPrimeRadix(whole.type, target), temporaries);
                isFused = false;
            }
        }
        return problems;
    }
};

/// Whether to try a transform in place an axis at a time. That is slow along an axis so long that a tile has
/// only a few of its lines, so there it is only for when memory is short.
bool suitsAxisByAxis(const Job& job, const Target& target) {
    const Problem& problem = job.problem;
    const bool readsChannels = problem.output.function && problem.output.function->readsChannels;
    if (!job.parts.empty() || readsChannels || !canGoAxisByAxis(problem) ||
        (roomInPlace(problem).line == &Axis::input && !job.mayOverwriteInput)) {
        return false;
    }
    const std::int64_t bytes = elementsOf(problem, roomInPlace(problem)) * sizeOf(problem.type);
    const std::int64_t longest = tileCapacity(problem.type, target) * sizeOf(problem.type) / sectorBytes;
    return job.workspaceLimit || 3 * bytes > target.limits.memoryBytes ||
           std::ranges::all_of(problem.axes, [&](const Axis& axis) {
               return axis.grid <= longest || std::abs(axis.output.stride) == 1;
           });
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
    if (job.totalsApart) {
        Temporaries unused = job.temporaries;
        if (owner != nullptr ||
            !canFuseTotals(Splitting{target, owner, false}.of(job, unused, isFused), target)) {
            job.takeTotalsApart();
        }
    }
    if (!job.totalsApart && suitsAxisByAxis(job, target)) {
        // It is worth its further trips through memory only if no problem needs an array of its own.
        Job unlimited = job;
        unlimited.workspaceLimit.reset();
        plan(unlimited, choose, owner, true);
        const std::int64_t bytes =
            elementsOf(job.problem, roomInPlace(job.problem)) * sizeOf(job.problem.type);
        if (workspace.bytes < bytes / 2 && workspace.bytes <= job.workspaceLimit.value_or(bytes)) {
            return;
        }
    }
    plan(job, choose, owner, false);
}

bool Pipeline::overwritesInput() const {
    return std::ranges::any_of(
        plans, [](const Plan& each) { return each.problem.output.role == BufferRole::Input; });
}

void Pipeline::plan(const Job& job, const Chooser& choose, const Plan* owner, bool goesAxisByAxis) {
    const Splitting splitting{target, owner, goesAxisByAxis};
    const auto allProblems = [&](Temporaries& between) {
        isFused = job.preceding.empty();
        Problems problems = splitting.of(job, between, isFused);
        problems.insert(problems.begin(), job.preceding.begin(), job.preceding.end());
        return problems;
    };
    plans.clear();
    chirps.clear();
    chirpBytes = 0;
    temporaries = job.temporaries;
    const Problems problems = allProblems(temporaries);
    mainPlan_ = job.preceding.size();
    transformPlans_ = goesAxisByAxis ? problems.size() - mainPlan_ : 1;

    std::vector<const Plan*> owners;
    plans.reserve(problems.size()); // `owner` may come to point into `plans`, which must not move.
    for (const Problem& given : problems) {
        owners.push_back(given.hasOwnFilter() ? owner : nullptr);
        if (owners.back() != nullptr) {
            const auto [problem, schedule] = SharedSchedule(given, *owner);
            // The owner may have spread a few transforms over several passes.
            const std::optional<Schedule> joined = inOnePass(problem, schedule, target);
            plans.emplace_back(problem, joined ? *joined : retiled(problem, schedule, target), target,
                               temporaries);
        } else {
            const CanonicalProblem problem(given);
            plans.emplace_back(problem, choose(problem, target), target, temporaries);
            prepareChirpInEachCall(given, plans.back(), target, temporaries);
        }
        owner = owner == nullptr && given.hasOwnFilter() ? &plans.back() : owner;
    }
    finish();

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

void Pipeline::finish() {
    addFinishing(plans, mainPlan_, target, temporaries);
    workspace = placeTemporaries(passes(), temporaries);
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
    return {
        .passes = passes(), .workspace = workspace, .chirpSetups = chirpSetups(0), .chirpBytes = chirpBytes};
}

std::vector<PassSequence> Pipeline::chirpSetups(std::int64_t firstByte) const {
    std::vector<PassSequence> all;
    all.reserve(chirps.size());
    for (const auto& [problem, plan, byteOffset] : chirps) {
        all.push_back(preparationOf(problem, plans[plan], target, firstByte + byteOffset));
    }
    return all;
}

int Pipeline::transformPasses() const {
    int count = 0;
    for (const Plan& plan : firstTransform()) {
        count += plan.schedule.passCount();
    }
    return count;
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
        all.insert(all.end(), plan.finishingPasses.begin(), plan.finishingPasses.end());
    }
    return all;
}

std::int64_t Pipeline::filterBytes() const {
    return main().problem.hasOwnFilter() ? main().filterBytes() : 0;
}

} // namespace gpuconv::fusion
