#include "fusion/problem/lags.hpp"

#include "fusion/problem/polyphase.hpp"
#include "support/fail.hpp"
#include "support/integers.hpp"

#include <algorithm>
#include <ranges>

namespace gpuconv::fusion {
namespace {

/// The lags at which a tap can carry a sample of the input to an output.
Interval neededLags(const Problem& problem, const Axis& axis) {
    if (axis.filter.period == 1) {
        return {};
    }
    // An operation on the spectrum may have to start from a whole period of outputs.
    const bool needsPeriod = axis.grid > 0 && axis.filter.period > 0;
    const Interval delays =
        hull(axis.output.stored(), needsPeriod ? onePeriodOfOutputs(axis) : axis.output.stored()) -
        axis.input.nonZeroTerms();
    return intersection(problem.correlates ? -delays : delays, axis.filter.nonZeroTerms());
}

/// Adds `distance` to the lag of every tap, and renumbers the outputs to match, so that the results stay the
/// same.
void shiftFilter(const Problem& problem, Axis& axis, std::int64_t distance) {
    axis.filter.shift(distance);
    axis.outputShift += problem.correlates ? -distance : distance;
    axis.output.shift(problem.correlates ? -distance : distance);
}

/// Makes the filter the periodic operand in place of the input, which gives the same convolution. The outputs
/// are periodic too, so they move by whole periods to lie nearest to the input. With a period of 1, both
/// operands keep it, and each is just the sum of its terms.
void givePeriodToFilter(Axis& axis) {
    const std::int64_t period = axis.period();
    axis.filter.period = period;
    axis.input.period = period == 1 ? 1 : 0;

    const Interval delays = axis.output.stored() - axis.input.support;
    const std::int64_t middle = (delays.low + delays.high + period) / 2;
    axis.output.shift(modulo(middle, period) - middle);
}

void chooseLags(const Problem& problem, Axis& axis) {
    Line& filter = axis.filter;
    const Interval spanned = axis.grid > 0 || filter.flips ? hull(filter.support, {}) : filter.support;
    if (filter.period > 0 || problem.onSpectrum ||
        (axis.input.period > 0 && spanned.size() >= axis.input.period)) {
        givePeriodToFilter(axis);
    }

    Interval lags = neededLags(problem, axis);
    if (filter.period == 0) {
        filter.support = intersection(filter.support, filter.flips ? hull(lags, -lags) : lags);
    }
    axis.isSymmetric =
        axis.isSymmetric && (filter.support == -filter.support || filter.support.size() == filter.period);
    axis.pinsOrigin = axis.isSymmetric || filter.flips || axis.grid > 0;

    if (!axis.pinsOrigin && !lags.isEmpty()) {
        // Shift the filter so that the first output is at the first sample, which aligns the loads, as far as
        // the lags can still include 0.
        const std::int64_t first = axis.period() > 0    ? 0
                                   : problem.correlates ? -axis.output.first
                                                        : axis.output.first;
        const std::int64_t distance = -std::clamp(first, lags.low, lags.high);
        shiftFilter(problem, axis, distance);
        lags = lags + distance;
    }
    if (axis.isSymmetric || filter.flips) {
        lags = hull(lags, -lags);
    }
    const std::int64_t halfGrid = filter.period > 0 ? axis.grid / 2 : 0;
    axis.lags = hull(lags, {-halfGrid, halfGrid});

    // With a single tap, and all outputs within the input, nothing wraps around, so the input needs no
    // period.
    if (axis.lags.size() == 1 && filter.period == 0 && axis.input.support.contains(axis.output.stored())) {
        axis.input.period = 0;
    }
}

[[noreturn]] void refuse(const Axis& axis, const std::string& cause) {
    fail(ErrorCode::InvalidArgument, "the prepared kernel does not fit the spec: along axis {}, {}",
         axis.label, cause);
}

/// Gives an axis the filter and the lags of `prepared`, or throws if they do not fit it.
void adoptLags(const Problem& problem, Axis& axis, const Axis& prepared) {
    const Line& given = prepared.filter;
    if (axis.filter.rotation != given.rotation || axis.filter.oddSide != given.oddSide ||
        axis.filter.boundary != given.boundary) {
        refuse(axis, "it was given with other lags or another boundary");
    }
    if (axis.filter.spacing != given.spacing || axis.input.spacing != prepared.input.spacing ||
        axis.output.spacing != prepared.output.spacing) {
        refuse(axis, "it is for other steps of decimation, upsampling or dilation");
    }
    if (axis.filter.factorStart != given.factorStart || axis.filter.count != given.count) {
        refuse(axis,
               "it is separable where the spec is not, or the reverse, or has other taps along that axis");
    }
    if (axis.oddEntries != prepared.oddEntries || (prepared.isSymmetric && !axis.isSymmetric)) {
        refuse(axis, "it has another parity");
    }
    if (const std::int64_t period = given.period > 0 ? axis.period() : axis.filter.period;
        period != given.period) {
        const auto textOf = [](std::int64_t n) {
            return n > 0 ? fmt::format("a period of {}", n) : "no period";
        };
        refuse(axis, fmt::format("it is wrapped to {}, and the spec has {}; give both the same "
                                 "transformLength or circular mode",
                                 textOf(given.period), textOf(period)));
    }
    if (prepared.pinsOrigin && given.first != axis.filter.first) {
        refuse(axis, fmt::format("its origin is tap {}, and the spec's is tap {}", -given.first,
                                 -axis.filter.first));
    }

    const std::int64_t distance = given.first - axis.filter.first;
    if (given.period > 0) {
        givePeriodToFilter(axis);
    }
    shiftFilter(problem, axis, distance);

    const Interval needed = neededLags(problem, axis);
    if (!prepared.lags.contains(needed) ||
        !given.support.contains(given.period > 0 ? axis.filter.support : needed)) {
        const Interval held = given.period > 0 ? prepared.lags : given.support;
        refuse(axis, fmt::format("it holds the lags from {} to {}, and the spec needs those from {} to {}",
                                 held.low - distance, held.high - distance, needed.low - distance,
                                 needed.high - distance));
    }
    axis.filter = given;
    axis.lags = prepared.lags;
    axis.isSymmetric = prepared.isSymmetric;
}

} // namespace

Problem withOwnLags(Problem problem) {
    for (Axis& axis : problem.axes | std::views::filter(&Axis::isConvolved)) {
        chooseLags(problem, axis);
    }
    problem.hasRealTaps =
        !problem.filter.holdsComplex() &&
        (problem.isReal || !takesSpectra(problem) || std::ranges::any_of(problem.axes, &Axis::isSymmetric));
    return problem;
}

Problem withLagsOf(Problem problem, const Problem& prepared) {
    for (Axis& axis : problem.axes | std::views::filter(&Axis::isConvolved)) {
        const Axis& given = prepared.axes[prepared.axisWithOrdinal(axis.ordinal)];
        adoptLags(problem, axis, given);
        if (!Polyphase(problem, axis).splitsFilterLike(Polyphase(prepared, given))) {
            refuse(axis, "its outputs lie elsewhere between the samples; give both the same mode and window");
        }
    }
    problem.keepsTaps = prepared.keepsTaps;
    problem.isReal = prepared.isReal;
    problem.hasRealTaps = prepared.hasRealTaps;
    return problem;
}

bool takesSpectra(const Problem& problem) {
    return std::ranges::all_of(problem.axes, [](const Axis& axis) {
        return !axis.isConvolved() || (axis.grid > 0 && axis.filter.period > 0);
    });
}

} // namespace gpuconv::fusion
