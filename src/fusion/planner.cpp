#include "fusion/planner.hpp"

#include "fft/factoring.hpp"
#include "fusion/finishing.hpp"
#include "fusion/plan.hpp"
#include "fusion/speed/candidates.hpp"
#include "fusion/speed/lengths.hpp"
#include "fusion/speed/occupancy.hpp"
#include "fusion/tiling.hpp"
#include "support/fail.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <map>

namespace gpuconv::fusion {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

/// Factorings tried for each way to cut the axes into passes, and for each pass of the cut that wins.
constexpr std::size_t quickFactorings = 2;
constexpr std::size_t thoroughFactorings = 24;

/// Each takes a factor of at least 2.
constexpr int mostPasses = 48;

using Segments = std::vector<Segment>;

struct Choice {
    double cycles = never;
    Segments segments;
    PassChoice pass;
};

/// The passes from some point of the transform to its end.
struct Tail {
    double cycles = never;
    std::vector<Choice> choices;
};

/// What every launch must move at least.
double leastBytes(const Problem& problem) {
    const std::int64_t elementBytes = std::min(sizeOf(problem.input.type), sizeOf(problem.output.type));
    return 2.0 * static_cast<double>(elementsOf(problem, outputArray) * elementBytes);
}

/// The workspace depends on the schedule, but this one has much the same strides.
Route routeOf(const Grid& grid, Type type) {
    const auto around = [&](const ArrayView& end) {
        std::vector<std::int64_t> extents(grid.lengths.size());
        std::ranges::transform(end.axes, extents.begin(), &AxisMap::length);
        return workspaceView(type, extents);
    };
    return {grid, type, grid.input, around(grid.input), around(grid.output), grid.output};
}

/// The search on one grid.
class Search {
public:
    Search(const Problem& problem, const std::vector<std::int64_t>& lengths, const Target& target,
           const Estimator& estimate, std::optional<fft::Butterfly::Kind> kind = std::nullopt)
        : problem_(problem), grid_(problem, lengths, kind), target_(target), estimate_(estimate),
          mostBins_(mostBins(problem.type, target)),
          capacity_(std::max<std::int64_t>(tileCapacity(problem.type, target), mostBins_)),
          route_(routeOf(grid_, problem.type)) {}

    /// Its route refers to its grid.
    Search(const Search&) = delete;
    Search& operator=(const Search&) = delete;

    /// The best schedule with just this many passes.
    const Tail& best(int passes) { return bestFrom(Progress(grid_.lengths), passes); }

    /// The same cut, with more factorings tried.
    Tail refined(const Tail& quick) const {
        Tail tail{0, {}};
        Progress progress(grid_.lengths);
        for (std::size_t p = 0; p < quick.choices.size(); ++p) {
            const double rest = p == 0 ? quick.cycles - quick.choices[p].cycles : 0;
            tail.choices.push_back(bestChoice(progress, quick.choices[p].segments, thoroughFactorings, rest));
            tail.cycles += tail.choices.back().cycles;
            skip(progress, quick.choices[p].segments);
        }
        return tail;
    }

    void retile(Schedule& schedule) const {
        const std::vector<Progress> progress = progressOf(grid_, schedule);
        for (std::size_t p = 0; p < schedule.passes.size(); ++p) {
            Choice best;
            tryTilings(progress[p], schedule.passes[p].factors, p + 1 == schedule.passes.size(), 0, best);
            if (best.cycles == never) {
                fail(ErrorCode::LimitExceeded,
                     "the prepared kernel's transform does not fit the device with this spec");
            }
            schedule.passes[p] = best.pass;
        }
    }

private:
    /// Advances as if a real butterfly kept exactly half of its bins. `bestChoice` charges it for any more.
    static void skip(Progress& progress, const Segments& segments) {
        for (const auto& [axis, length, kind] : segments) {
            progress.advance(
                {axis, length, kind == fft::Butterfly::Kind::Complex ? length : ceilDivide(length, 2)});
        }
    }

    static double remainingValues(const Progress& progress) {
        double values = 1;
        for (const std::int64_t length : progress.remaining) {
            values *= static_cast<double>(length);
        }
        return values;
    }

    /// The ways that the next pass can go on: through some whole axes and then part of one.
    std::vector<Segments> cutsFrom(const Progress& progress) const {
        const bool isFirst = progress.remaining == grid_.lengths;
        if (remainingValues(progress) == 1) {
            return {{{grid_.firstAxis, 1, grid_.firstKind}}};
        }

        std::vector<Segments> cuts;
        Segments whole;
        std::int64_t room = capacity_ * (isFirst && grid_.firstKind != fft::Butterfly::Kind::Complex ? 2 : 1);
        for (int axis = 0; axis < std::ssize(grid_.lengths) && room > 1; ++axis) {
            const std::int64_t remaining = progress.remaining[axis];
            const auto kind =
                isFirst && axis == grid_.firstAxis ? grid_.firstKind : fft::Butterfly::Kind::Complex;
            for (const std::int64_t length : fft::divisors(remaining)) {
                if (length > 1 && length <= room) {
                    cuts.push_back(whole);
                    cuts.back().push_back({axis, length, kind});
                }
            }
            if (remaining > 1) {
                whole.push_back({axis, remaining, kind});
                room /= remaining;
            }
        }
        return cuts;
    }

    const Tail& bestFrom(const Progress& progress, int passes) {
        const auto [entry, isNew] = tails_.try_emplace({progress.remaining, passes});
        Tail& best = entry->second;
        if (!isNew) {
            return best;
        }

        for (const Segments& segments : cutsFrom(progress)) {
            Progress after = progress;
            skip(after, segments);
            const double left = remainingValues(after);
            if ((left == 1) != (passes == 1) || left > std::pow(static_cast<double>(capacity_), passes - 1)) {
                continue;
            }
            Tail tail = passes == 1 ? Tail{0, {}} : bestFrom(after, passes - 1);
            if (tail.cycles >= best.cycles) {
                continue;
            }
            const double rest = progress.remaining == grid_.lengths ? tail.cycles : 0;
            tail.choices.insert(tail.choices.begin(), bestChoice(progress, segments, quickFactorings, rest));
            tail.cycles += tail.choices.front().cycles;
            if (tail.cycles < best.cycles) {
                best = std::move(tail);
            }
        }
        return best;
    }

    /// `rest` is the time of the later passes, which grows with the bins that a real butterfly keeps.
    Choice bestChoice(const Progress& progress, const Segments& segments, std::size_t factorings,
                      double rest) const {
        Progress after = progress;
        skip(after, segments);
        const bool isLast = remainingValues(after) == 1;

        std::vector<std::vector<Factor>> candidates =
            factorCandidates(segments, {mostBins_, mostBins_}, factorings);
        if (const int lastBins = mostMixedBins(grid_, mostBins_); isLast && lastBins < mostBins_) {
            std::ranges::move(factorCandidates(segments, {mostBins_, lastBins}, factorings),
                              std::back_inserter(candidates));
        }

        Choice best{never, segments, {}};
        for (const std::vector<Factor>& factors : candidates) {
            const fft::Butterfly& first = factors.front().butterfly;
            tryTilings(progress, factors, isLast, rest * (first.bins() / first.gain() - 1), best);
        }
        return best;
    }

    void tryTilings(const Progress& progress, const std::vector<Factor>& factors, bool isLast,
                    double surcharge, Choice& best) const {
        const Role forward = problem_.kind == Problem::Kind::Inverse ? Role::Inverse : Role::Forward;
        std::vector<Pass> passes{route_.pass(progress, factors, isLast ? lastRoleOf(problem_) : forward)};
        if (!isLast && !problem_.isTransform()) {
            passes.push_back(route_.pass(progress, factors, Role::Inverse));
            std::ranges::stable_sort(passes, std::greater(), &Pass::groups);
        }

        const bool isAlone = isLast && progress.remaining == grid_.lengths;
        for (const Tiling& tiling : tilingCandidates(passes.front(), target_)) {
            for (Pass& pass : passes) {
                tile(pass, tiling);
            }
            const bool copies = isAlone && overwritesInput(problem_, grid_, tiling);
            tryThreads(passes, {factors, tiling},
                       surcharge + (copies ? leastCycles(leastBytes(problem_), target_) : 0), best);
        }
    }

    void tryThreads(std::vector<Pass>& passes, const PassChoice& choice, double surcharge,
                    Choice& best) const {
        for (const int threads : threadCandidates(passes.front(), target_)) {
            passes.front().threads = threads;
            const int resident = residentGroups(passes.front(), target_);
            double cycles = resident == 0 ? never : surcharge;
            for (Pass& pass : passes) {
                pass.threads = threads;
                pass.residentGroups = resident;
                cycles += cycles < best.cycles ? estimate_(pass, target_) : 0;
            }
            if (cycles < best.cycles) {
                best.cycles = cycles;
                best.pass = {choice.factors, choice.tiling, threads, resident};
            }
        }
    }

    const Problem& problem_;
    Grid grid_;
    const Target& target_;
    const Estimator& estimate_;
    int mostBins_;
    std::int64_t capacity_;
    Route route_;
    std::map<std::pair<std::vector<std::int64_t>, int>, Tail> tails_;
};

struct Best {
    double cycles = never;
    Schedule schedule;
};

void tryMethod(Method method, const Problem& problem, const Target& target, const Estimator& estimate,
               Best& best) {
    const std::vector<std::vector<std::int64_t>> lengths = lengthCandidates(method, problem, target);
    std::deque<Search> searches;
    for (const std::vector<std::int64_t>& candidate : lengths) {
        searches.emplace_back(problem, candidate, target, estimate);
    }
    const bool sums = std::ranges::any_of(
        problem.axes, [](const Axis& axis) { return axis.kind == Axis::Kind::Summed && axis.extent > 1; });

    const double launchCycles = leastCycles(leastBytes(problem), target);
    for (int passes = 1; passes <= mostPasses &&
                         (problem.isTransform() ? passes : 2 * passes - 1) * launchCycles < best.cycles;
         ++passes) {
        std::size_t possible = 0;
        for (std::size_t grid = 0; grid < searches.size(); ++grid) {
            // Refining seldom gains a fifth.
            const Tail& quick = searches[grid].best(passes);
            possible += quick.cycles < never ? 1 : 0;
            if (0.8 * quick.cycles >= best.cycles) {
                continue;
            }
            if (const Tail tail = searches[grid].refined(quick); tail.cycles < best.cycles) {
                best = {tail.cycles, {method, lengths[grid]}};
                std::ranges::transform(tail.choices, std::back_inserter(best.schedule.passes), &Choice::pass);
            }
        }
        if (passes == 1 && !sums && possible >= (method == Method::Fft ? 1 : searches.size())) {
            return;
        }
    }
}

} // namespace

Schedule chooseSchedule(const Problem& problem, const Target& target, const Estimator& estimate) {
    const Problem transformed = unfolded(problem);
    Best best;
    for (const Method method : methodCandidates(transformed)) {
        tryMethod(method, transformed, target, estimate, best);
    }
    return best.schedule;
}

Schedule retiled(const Problem& problem, Schedule schedule, const Target& target) {
    const Problem transformed = unfolded(problem);
    const Estimator estimate = estimateCycles;
    Search(transformed, schedule.lengths, target, estimate, schedule.firstKind()).retile(schedule);
    return schedule;
}

} // namespace gpuconv::fusion
