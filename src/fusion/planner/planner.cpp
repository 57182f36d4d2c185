#include "fusion/planner/planner.hpp"

#include "fusion/plan/mapper.hpp"
#include "fusion/plan/occupancy.hpp"
#include "fusion/plan/plan.hpp"
#include "fusion/planner/cuts.hpp"
#include "fusion/planner/direct_search.hpp"
#include "fusion/planner/lengths.hpp"
#include "fusion/planner/product_search.hpp"
#include "fusion/planner/ranking.hpp"
#include "support/fail.hpp"

#include <deque>
#include <map>

namespace gpuconv::fusion {
namespace {

/// The search has two steps. The quick one rates every cut of the axes into passes, with a few factorings of
/// each pass. The best cuts are then refined, with many more factorings.
constexpr std::size_t quickFactorings = 2;
constexpr std::size_t thoroughFactorings = 24;

/// How many of each grid's best cuts are kept for refining, at least.
constexpr std::size_t quickCuts = 3;

// The time seldom falls below these fractions of the quick estimate when a grid's best cut is refined, when a
// runner-up is refined, and when two passes become a relay. Each is skipped if even that would not win.
constexpr double leastLeftByRefining = 0.8;
constexpr double leastLeftForRunnerUp = 0.95;
constexpr double leastLeftByRelay = 0.5;

/// A direct sum is exact where transforms round, so it is rated at this fraction of its estimate.
constexpr double favourOfDirectSum = 0.9;

/// One pass needs no workspace and waits for nothing. Where it fits, more are rated at this multiple of their
/// estimate.
constexpr double handicapOfSpreading = 1.4;

/// A smaller transform is not tried in more passes than it needs. It would not gain, and the search is slow.
constexpr std::int64_t leastSpreadPoints = 4096;

/// With more entries than this, a matrix is always faster as a blocked product, if it can have one.
constexpr int mostFusedEntries = 256;

/// A bound on the passes of any schedule, given that each takes a factor of at least 2.
constexpr int mostPasses = 48;

/// The passes of `head` and then those of `tail`, with the relay of `tail` if it has one.
Rated chained(Rated head, const Rated& tail) {
    head.passes.insert(head.passes.end(), tail.passes.begin(), tail.passes.end());
    return {head.cycles + tail.cycles, std::move(head.passes), tail.relayLead};
}

/// The search for cuts of one grid into passes, by dynamic programming. For each point in the transform and
/// each number of passes left, it remembers the best `count` ways to finish.
class Search {
public:
    Search(const Problem& problem, const std::vector<std::int64_t>& lengths, const Target& target,
           std::size_t count, Multiply multiply, std::optional<fft::Butterfly::Kind> kind = std::nullopt)
        : passes_(problem, lengths, target, kind, multiply), lengths_(lengths), type_(problem.type),
          target_(target), count_(count), end_(1) {
        if (multiply == Multiply::Blocked) {
            end_ = allowsProduct(problem, grid()) ? products(1) : std::vector<Rated>();
        }
        if (!end_.empty() && !end_.front().passes.empty()) {
            product_ = std::exchange(end_.front().passes, {}).front();
        }
    }

    bool hasProduct() const { return product_.has_value(); }

    /// The best choices for the grid's blocked product.
    std::vector<Rated> products(std::size_t count) const {
        return productChoices(passes_.product(), productFactor(grid()), target_, count);
    }

    /// Gives a schedule this search's lengths and product, and the passes that it found.
    Schedule completed(Schedule schedule, Rated rated) const {
        schedule.lengths = lengths_;
        schedule.passes = std::move(rated.passes);
        schedule.relayLead = rated.relayLead;
        schedule.product = product_;
        return schedule;
    }

    const Grid& grid() const { return passes_.grid(); }

    /// The best cuts into exactly this many passes, the fastest first, as the quick step rates them.
    const std::vector<Rated>& best(int passes) { return bestFrom(Progress(grid().lengths), passes); }

    /// The best choices for pass `p` of a cut, with many factorings tried. If `isRelayed`, they are for
    /// passes `p` and `p + 1` as a relay. `rest` is the cycles of the later passes.
    std::vector<Rated> choicesAt(std::span<const PassChoice> cut, std::size_t p, bool isRelayed, double rest,
                                 std::size_t count) const {
        Progress progress(grid().lengths);
        for (const PassChoice& earlier : cut.first(p)) {
            progress = advanced(progress, portionsOf(earlier.factors));
        }
        const PassCut portions = portionsOf(cut[p].factors);
        const Factorings factorings = passes_.factoringsOf(progress, portions, thoroughFactorings);
        if (!isRelayed) {
            return passes_.alone(progress, factorings, p == 0 ? rest : 0, count);
        }
        return passes_.relayed(progress, factorings,
                               passes_.factoringsOf(advanced(progress, portions),
                                                    portionsOf(cut[p + 1].factors), thoroughFactorings),
                               count);
    }

    /// The cut of `quick` with the best of `choicesAt` for each pass; or `quick` itself, if that is no
    /// slower.
    Rated refined(const Rated& quick) const {
        Rated tail = end_.front();
        for (std::size_t p = quick.passes.size(); p > 0;) {
            const bool isRelayed = quick.relayLead && p == quick.passes.size();
            p -= isRelayed ? 2 : 1;
            const std::vector<Rated> found = choicesAt(quick.passes, p, isRelayed, tail.cycles, 1);
            if (found.empty()) {
                return quick;
            }
            tail = isRelayed ? found.front() : chained(found.front(), tail);
        }
        return tail.cycles < quick.cycles ? tail : quick;
    }

    /// The fastest tiles, threads and relay for exactly the factors of `schedule`. Empty if some pass does
    /// not fit the target.
    std::optional<Rated> withFactors(const Schedule& schedule) const {
        const std::vector<Progress> progress = progressOf(grid(), schedule);
        if (end_.empty()) {
            return std::nullopt;
        }
        Rated tail = end_.front();
        for (std::size_t p = schedule.passes.size(); p-- > 0;) {
            const Factorings own{schedule.passes[p].factors};
            const std::vector<Rated> found = passes_.alone(progress[p], own, 0, 1);
            if (found.empty()) {
                return std::nullopt;
            }
            tail = chained(found.front(), tail);
            if (p + 2 == schedule.passes.size()) {
                for (const Rated& relay :
                     passes_.relayed(progress[p], own, {schedule.passes.back().factors}, 1)) {
                    tail = relay.cycles < tail.cycles ? relay : tail;
                }
            }
        }
        return tail;
    }

private:
    std::vector<PassCut> cutsFrom(const Progress& progress, int passes) const {
        return cutCandidates(grid(), progress, passes, type_, target_);
    }

    void addRelay(BestFew<Rated>& best, const Progress& progress, const Factorings& outer,
                  const Progress& after) const {
        const Factorings last = passes_.factoringsOf(after, cutsFrom(after, 1).front(), quickFactorings);
        for (const Rated& relay : passes_.relayed(progress, outer, last, 1)) {
            best.add(relay);
        }
    }

    const std::vector<Rated>& bestFrom(const Progress& progress, int passes) {
        if (const auto known = tails_.find({progress.remaining, passes}); known != tails_.end()) {
            return known->second;
        }

        BestFew<Rated> best(count_);

        for (const PassCut& portions : cutsFrom(progress, passes)) {
            const Progress after = advanced(progress, portions);
            const std::vector<Rated>& tails = passes == 1 ? end_ : bestFrom(after, passes - 1);
            if (tails.empty() || !best.admits(tails.front().cycles)) {
                continue;
            }

            const Factorings factorings = passes_.factoringsOf(progress, portions, quickFactorings);
            const double rest = progress.remaining == grid().lengths ? tails.front().cycles : 0;
            for (const Rated& head : passes_.alone(progress, factorings, rest, 1)) {
                for (const Rated& tail : tails) {
                    best.add(chained(head, tail));
                }
                if (passes == 2 && best.admits(leastLeftByRelay * (head.cycles + tails.front().cycles))) {
                    addRelay(best, progress, factorings, after);
                }
            }
        }
        return tails_[{progress.remaining, passes}] = std::move(best).list();
    }

    PassSearch passes_;
    std::vector<std::int64_t> lengths_;
    Type type_;
    const Target& target_;
    std::size_t count_;

    /// What follows the last factors: nothing, or the cycles of a blocked product. It is empty if the grid
    /// can have no such product.
    std::vector<Rated> end_;
    std::optional<PassChoice> product_;

    std::map<std::pair<std::vector<std::int64_t>, int>, std::vector<Rated>> tails_;
};

/// Refines each of `cuts` that has a chance to win, and offers it to `best`.
void addRefined(BestFew<RatedSchedule>& best, const Search& search, std::span<const Rated> cuts,
                Method method, double handicap) {
    for (const Rated& quick : cuts) {
        if (best.admits((&quick == &cuts.front() ? leastLeftByRefining : leastLeftForRunnerUp) * handicap *
                        quick.cycles)) {
            const Rated rated = search.refined(quick);
            best.add({handicap * rated.cycles, search.completed({method}, rated)});
        }
    }
}

bool hasSum(const Problem& problem) {
    return std::ranges::any_of(problem.axes, [](const Axis& axis) {
        return axis.kind == Axis::Kind::Summed && axis.extent.bound > 1;
    });
}

/// Whether schedules of several passes cannot win on a busy device. That is so if the problem has no sum, and
/// enough grids fit in one pass without a split tile: any one for `Method::Fft`, and all for the other
/// methods.
bool isOnePassEnough(Method method, const Problem& problem, std::deque<Search>& searches) {
    const auto fitting = std::ranges::count_if(searches, [](Search& search) {
        return !search.best(1).empty() && !search.best(1).front().passes.front().tiling.isSplit;
    });
    return !hasSum(problem) && fitting >= (method == Method::Fft ? 1 : std::ssize(searches));
}

/// Whether a convolution has so few transforms that one pass would leave most units idle. Two passes then
/// *spread* each over several. A plain transform promises one launch, also where it is a convolution with a
/// chirp. Totals need one pass, and a link of a chain may loop in one.
bool maySpread(Method method, const Problem& problem, const Target& target) {
    double transforms = 1;
    for (const Axis& axis : problem.axes) {
        transforms *= axis.isConvolved() ? 1 : static_cast<double>(axis.extent.bound);
    }
    const bool filters = problem.hasOwnFilter() || problem.kind == Problem::Kind::SpectralMap;
    return method == Method::Fft && filters && !problem.hasTotals() && !problem.mayBeMerged() &&
           3 * transforms <= target.speed.units;
}

/// A search for each candidate grid of a method, and for each place where its filter could multiply.
std::deque<Search> searchesOf(Method method, const Problem& problem, const Target& target,
                              std::size_t count) {
    const int entries = problem.mix.rows * problem.mix.columns;
    std::deque<Search> searches;
    for (const std::vector<std::int64_t>& lengths : lengthCandidates(method, problem, target)) {
        if (entries > 1) {
            if (!searches.emplace_back(problem, lengths, target, count, Multiply::Blocked).hasProduct()) {
                searches.pop_back();
            } else if (entries > mostFusedEntries) {
                continue;
            }
        }
        searches.emplace_back(problem, lengths, target, count, Multiply::Fused);
    }
    return searches;
}

/// Searches each candidate grid of a method, and offers the schedules that it finds to `best`.
void tryMethod(Method method, const Problem& problem, const Target& target, std::size_t count,
               BestFew<RatedSchedule>& best) {
    if (sumsDirectly(problem, method)) {
        for (RatedSchedule& rated :
             problem.hasTotals() ? std::vector<RatedSchedule>()
                                 : DirectSearch(problem, target).best(count, problem.method.has_value())) {
            best.add({favourOfDirectSum * rated.cycles, std::move(rated.schedule)});
        }
        return;
    }
    std::deque<Search> searches = searchesOf(method, problem, target, std::max(count, quickCuts));

    // A grid is tried with the fewest passes that it can have, and with one more if that could be faster.
    std::vector<int> tries(searches.size());
    const bool fitsOnePass = problem.hasTotals() || isOnePassEnough(method, problem, searches);
    const int lastTried = !fitsOnePass ? mostPasses : maySpread(method, problem, target) ? 2 : 1;
    for (int passes = 1; passes <= lastTried; ++passes) {
        const bool spreads = fitsOnePass && passes > 1;
        const double handicap = spreads ? handicapOfSpreading : 1;
        for (std::size_t g = 0; g < searches.size(); ++g) {
            const Grid& grid = searches[g].grid();
            if (tries[g] < 2 && (!spreads || productOf(grid.lengths) >= leastSpreadPoints) &&
                best.admits(handicap * leastCycles(problem, grid, passes, target))) {
                const std::vector<Rated>& cuts = searches[g].best(passes);
                tries[g] += cuts.empty() ? 0 : 1;
                addRefined(best, searches[g], cuts, method, handicap);
            }
        }
    }
}

} // namespace

std::vector<Schedule> rivalSchedules(const CanonicalProblem& problem, const Target& target,
                                     std::size_t count) {
    const Problem transformed = unfolded(problem);
    BestFew<RatedSchedule> best(count);
    for (const Method method : methodCandidates(transformed)) {
        tryMethod(method, transformed, target, count, best);
    }
    std::vector<Schedule> schedules;
    std::ranges::transform(std::move(best).list(), std::back_inserter(schedules), &RatedSchedule::schedule);
    return schedules;
}

Schedule chooseSchedule(const CanonicalProblem& problem, const Target& target) {
    return rivalSchedules(problem, target, 1).at(0);
}

std::vector<Schedule> variationsOf(const Schedule& schedule, const CanonicalProblem& problem,
                                   const Target& target, std::size_t count) {
    const Problem transformed = unfolded(problem);
    std::vector<Schedule> all;
    if (sumsDirectly(transformed, schedule.method)) {
        std::ranges::transform(DirectSearch(transformed, target).best(3 * count, true),
                               std::back_inserter(all), &RatedSchedule::schedule);
        std::erase(all, schedule);
        return all;
    }
    const Search search(transformed, schedule.lengths, target, 1, multiplyOf(schedule));
    for (const Rated& rated : schedule.product ? search.products(2 * count) : std::vector<Rated>()) {
        all.emplace_back(schedule).product = rated.passes.front();
    }
    const std::size_t passes = schedule.passes.size();
    const auto addChoicesAt = [&](std::size_t p, bool isRelayed) {
        for (const Rated& rated :
             search.choicesAt(schedule.passes, p, isRelayed, leastCycles(problem, target), count)) {
            Schedule& other = all.emplace_back(schedule);
            std::ranges::copy(rated.passes, other.passes.begin() + static_cast<std::ptrdiff_t>(p));
            other.relayLead = isRelayed ? rated.relayLead : other.relayLead;
        }
    };
    for (std::size_t p = 0; p + (schedule.relayLead ? 2 : 0) < passes; ++p) {
        addChoicesAt(p, false);
    }
    if (schedule.relayLead) {
        addChoicesAt(passes - 2, true);
        for (const std::int64_t lead : {*schedule.relayLead / 2, *schedule.relayLead * 3 / 2}) {
            all.emplace_back(schedule).relayLead = lead;
        }
    }

    // With fewer resident work-groups, the compiler may take more registers.
    for (std::size_t p = 0; p < passes; ++p) {
        if (const int resident = schedule.passes[p].residentGroups; resident > 1) {
            all.emplace_back(schedule).passes[p].residentGroups = resident * 3 / 4;
        }
    }
    std::erase(all, schedule);
    return all;
}

Schedule retiled(const CanonicalProblem& problem, const Schedule& schedule, const Target& target,
                 std::initializer_list<Multiply> multiplies) {
    const Problem transformed = unfolded(problem);
    if (sumsDirectly(transformed, schedule.method)) {
        return DirectSearch(transformed, target).best(1, true).front().schedule;
    }
    const auto tiledFor = [&](const Target& assumed) {
        BestFew<RatedSchedule> best(1);
        for (const Multiply multiply : multiplies) {
            const Search search(transformed, schedule.lengths, assumed, 1, multiply, schedule.firstKind());
            if (const std::optional<Rated> rated = search.withFactors(schedule)) {
                best.add({rated->cycles, search.completed(schedule, *rated)});
            }
        }
        return std::move(best).list();
    };
    std::vector<RatedSchedule> found = tiledFor(target);
    if (found.empty()) {
        found = tiledFor(withDefaultRegisters(target)); // The owner's schedule may come from a tuning file.
    }
    if (found.empty()) {
        fail(ErrorCode::LimitExceeded,
             "the prepared kernel's transform does not fit the device with this spec");
    }
    return std::move(found.front().schedule);
}

std::optional<Schedule> inOnePass(const CanonicalProblem& problem, const Schedule& schedule,
                                  const Target& target) {
    const Problem transformed = unfolded(problem);
    if (schedule.passes.size() == 1 || schedule.product || transformed.isTransform() || hasSum(transformed)) {
        return std::nullopt;
    }
    Schedule joined = schedule;
    joined.passes.assign(1, {});
    std::vector<Factor>& factors = joined.passes.front().factors;
    for (const PassChoice& pass : schedule.passes) {
        std::ranges::copy(pass.factors, std::back_inserter(factors));
    }

    // The digits of the earlier passes stay outermost in the stored spectrum.
    const auto earlier = static_cast<int>(factors.size() - schedule.passes.back().factors.size());
    std::ranges::for_each(joined.binOrder, [&](int& factor) { factor += earlier; });
    for (int factor = earlier - 1; factor >= 0 && !schedule.binOrder.empty(); --factor) {
        joined.binOrder.push_back(factor);
    }

    const Search search(transformed, schedule.lengths, target, 1, Multiply::Fused, schedule.firstKind());
    const std::optional<Rated> rated = search.withFactors(joined);
    if (!rated || rated->passes.front().tiling.isSplit ||
        (!schedule.binOrder.empty() && SpectrumLayout(transformed, search.grid(), joined) !=
                                           SpectrumLayout(transformed, search.grid(), schedule))) {
        return std::nullopt;
    }
    return search.completed(joined, *rated);
}

} // namespace gpuconv::fusion
