#include "fusion/planner/legality.hpp"

#include "fft/factoring.hpp"
#include "fusion/plan/occupancy.hpp"
#include "fusion/plan/plan.hpp"
#include "fusion/planner/direct_search.hpp"
#include "fusion/planner/lengths.hpp"
#include "fusion/planner/product_search.hpp"

namespace gpuconv::fusion {
namespace {

/// The largest `Schedule::relayLead` that is accepted.
constexpr std::int64_t longestLead = 1 << 20;

/// Whether the method gives what the problem asks for. A spectrum that is set, read or filtered must be the
/// stored one, which only a whole transform has.
bool isLegalMethod(Method method, const Problem& problem) {
    return method == problem.method.value_or(showsSpectrum(problem) ? Method::Fft : method);
}

/// Whether a transform of this length gives an axis's outputs without aliasing. Its speed plays no part,
/// since a stored schedule must stay legal when the planner's preferences change.
bool isLegalLength(std::int64_t length, Method method, const Problem& problem, const Axis& axis,
                   int largestPrime) {
    if (method == Method::Direct || axis.lags.size() == 1) {
        return length == 1;
    }
    const std::int64_t period = axis.period();
    const std::int64_t padded = shortestPaddedLength(problem, axis);
    if (length < 1 || length > 2 * std::max(padded, period) || !fft::isSmooth(length, largestPrime)) {
        return false;
    }
    if (length == period) {
        return true;
    }
    if (method == Method::OverlapSave) {
        return length >= axis.lags.size();
    }
    const bool needsOwnGrid = axis.grid > 0 && period > 0 && fft::isSmooth(period, largestPrime);
    return !needsOwnGrid && length >= padded;
}

/// Whether a factor is the one of radix 1 that `withCopies` adds to a transform along one axis.
bool isCopy(const Factor& factor, const Schedule& schedule, const Problem& problem) {
    const std::vector<Factor>& factors = schedule.passes.front().factors;
    const auto isAlongAxis = [&](const Factor& other) {
        return &other == &factor || (other.axis == factor.axis && other.butterfly.radix > 1);
    };
    return factor.butterfly.radix == 1 && schedule.passCount() == 1 && factors.size() > 1 &&
           std::ranges::all_of(factors, isAlongAxis) &&
           (&factor == &factors.front() || (&factor == &factors.back() && problem.isTransform()));
}

/// Whether the schedule's factors multiply to the grid's lengths, axis by axis in order, in butterflies of
/// the right kind that fit in registers.
bool coversGrid(const Schedule& schedule, const Problem& problem, const Grid& grid, int mostBins) {
    std::vector<std::int64_t> remaining = grid.lengths;
    const auto nextAxis = [&] {
        return std::ranges::find_if(remaining, [](std::int64_t length) { return length > 1; }) -
               remaining.begin();
    };
    if (nextAxis() == std::ssize(remaining)) {
        return schedule.passes.size() == 1 &&
               schedule.passes.front().factors == std::vector<Factor>{{grid.firstAxis, {1, grid.firstKind}}};
    }

    fft::Butterfly::Kind kind = grid.firstKind;
    for (const PassChoice& choice : schedule.passes) {
        for (const Factor& factor : choice.factors) {
            const auto& [axis, butterfly] = factor;
            if (butterfly.kind == kind && kind != fft::Butterfly::Kind::Negacyclic &&
                isCopy(factor, schedule, problem)) {
                kind = fft::Butterfly::Kind::Complex;
                continue;
            }
            if (axis != nextAxis() || axis == std::ssize(remaining) || butterfly.kind != kind ||
                butterfly.radix < 2 || (butterfly.bins() > mostBins && !fft::isPrime(butterfly.radix)) ||
                remaining[axis] % butterfly.radix != 0 ||
                (kind == fft::Butterfly::Kind::Negacyclic && butterfly.radix % 2 != 0)) {
                return false;
            }
            remaining[axis] /= butterfly.radix;
            kind = fft::Butterfly::Kind::Complex;
        }
    }
    return nextAxis() == std::ssize(remaining) &&
           std::ranges::none_of(schedule.passes,
                                [](const PassChoice& choice) { return choice.factors.empty(); });
}

} // namespace

bool hasLegalLengths(const Schedule& schedule, const CanonicalProblem& problem, const Target& target) {
    const Problem transformed = coarsened(unfolded(problem));
    const int largestPrime = largestPrimeOfPeriod(problem, target);
    return isLegalMethod(schedule.method, transformed) &&
           std::ranges::equal(schedule.lengths, transformed.axes, [&](std::int64_t length, const Axis& axis) {
               return isLegalLength(length, schedule.method, transformed, axis, largestPrime);
           });
}

bool isLegal(const Schedule& schedule, const CanonicalProblem& problem, const Target& target) {
    if (!hasLegalLengths(schedule, problem, target)) {
        return false;
    }
    const Problem transformed = unfolded(problem);
    if (sumsDirectly(transformed, schedule.method)) {
        return !problem.hasTotals() && DirectSearch(transformed, target).allows(schedule);
    }
    if (schedule.stencil || (schedule.method == Method::Direct &&
                             lengthCandidates(Method::Direct, transformed, target).empty())) {
        return false;
    }
    const PassSearch search(transformed, schedule.lengths, target, std::nullopt, multiplyOf(schedule));
    if (schedule.product && !(allowsProduct(transformed, search.grid()) &&
                              schedule.product->factors.front() == productFactor(search.grid()) &&
                              isWithinLimitsOfProduct(search.product(), *schedule.product, target))) {
        return false;
    }
    const std::size_t passes = schedule.passes.size();
    if (!coversGrid(schedule, transformed, search.grid(), mostBins(problem.type, target)) ||
        (schedule.relayLead &&
         (!search.canRelay() || passes < 2 || *schedule.relayLead < 0 || *schedule.relayLead > longestLead ||
          schedule.passes[passes - 2].threads != schedule.passes.back().threads))) {
        return false;
    }

    Progress progress(search.grid().lengths);
    for (std::size_t p = 0; p < passes; ++p) {
        const bool isRelayed = schedule.relayLead && p + 2 >= passes;
        if (!search.allows(progress, schedule.passes[p]) ||
            (isRelayed && schedule.passes[p].tiling.isSplit)) {
            return false;
        }
        progress = advanced(progress, portionsOf(schedule.passes[p].factors));
    }
    return true;
}

} // namespace gpuconv::fusion
