#include "fusion/problem/polyphase.hpp"

#include <algorithm>
#include <numeric>

namespace gpuconv::fusion {

Polyphase::Polyphase(const Problem& problem, const Axis& axis)
    : coarse(axis), input{axis.input}, filter{axis.filter}, output{axis.output} {
    if (!axis.hasSteps()) {
        return;
    }
    if (!problem.hasOwnFilter() || axis.period() > 0 || axis.grid > 0 || axis.input.flips ||
        axis.filter.flips) {
        coarse.output = Line::over(axis.output.extent().spacedBy(axis.output.spacing), axis.output.stride,
                                   axis.output.first);
        return;
    }
    input.line = axis.input.unspaced();
    output.line = axis.output.unspaced();
    const int sign = problem.correlates ? -1 : 1;
    if (axis.input.spacing == 1 && axis.output.spacing == 1) {
        splitDilated(axis, sign);
    } else {
        splitResampled(axis, sign);
    }
    findCoarseLines();
    std::erase_if(phases, [](const Phases& each) { return each.count == 1; });
    std::ranges::sort(phases, {}, &Phases::filterStep);
}

/// Output t takes sample t - `sign` * lag. All lags differ by multiples of the spacing, so each phase of the
/// output takes one phase of the input.
void Polyphase::splitDilated(const Axis& axis, int sign) {
    const std::int64_t spacing = axis.filter.spacing;
    const Interval taps = multiplesIn(axis.lags + -axis.filter.first, spacing);
    coarse.lags = {0, std::max<std::int64_t>(taps.size(), 1) - 1};
    input.scale = filter.scale = output.scale = spacing;
    filter.shift = axis.filter.first + taps.low * spacing;
    output.shift = axis.output.first;
    input.shift = output.shift - sign * filter.shift;
    phases = {{.count = spacing, .inputStep = 1, .outputStep = 1}};
}

/// Output i and sample n meet at the lag `sign` * (`apart` + down * i - up * n). The first output and the
/// first sample of phase 0 are chosen so that they meet at a lag that depends only on the filter's lags, and
/// on `apart` modulo the steps' common factor. Plans with other modes, and adjoints, then split the filter
/// alike.
void Polyphase::splitResampled(const Axis& axis, int sign) {
    const std::int64_t up = axis.input.spacing;
    const std::int64_t down = axis.output.spacing;
    const std::int64_t common = std::gcd(up, down);
    const std::int64_t apart = axis.output.first - axis.input.first;
    output.scale = up / common;
    input.scale = down / common;
    filter.scale = output.scale * down;
    phases = {{.count = output.scale, .filterStep = down, .outputStep = sign},
              {.count = input.scale, .inputStep = -sign, .filterStep = up}};

    const std::int64_t least = modulo(sign * apart, common);
    const Interval ofPhases{least, least + (output.scale - 1) * down + (input.scale - 1) * up};
    const Interval lags = multiplesIn(axis.lags - ofPhases, filter.scale);
    coarse.lags = {0, std::max<std::int64_t>(lags.size(), 1) - 1};
    filter.shift = least + lags.low * filter.scale;

    const std::int64_t wanted = (sign * filter.shift - apart) / common;
    const std::int64_t first =
        modulo(wanted, output.scale) * inverseModulo(input.scale, output.scale) % output.scale;
    const std::int64_t firstOutput = sign > 0 ? -modulo(-first, output.scale) : first;
    output.shift = axis.output.first + firstOutput;
    input.shift = axis.input.first + (input.scale * firstOutput - wanted) / output.scale;
}

void Polyphase::findCoarseLines() {
    Interval inputPhases;
    Interval outputPhases;
    for (const Phases& each : phases) {
        inputPhases = hull(inputPhases, Interval{} + (each.count - 1) * each.inputStep);
        outputPhases = hull(outputPhases, Interval{} + (each.count - 1) * each.outputStep);
    }
    const Interval held = input.line.support.isEmpty()
                              ? Interval{0, -1}
                              : multiplesIn(input.line.support - inputPhases + -input.shift, input.scale);
    coarse.input = Line::plain(held.size(), input.line.stride * input.scale, held.low);
    coarse.filter = Line::plain(coarse.lags.size(), 0);
    const std::int64_t before = output.line.first - (output.shift + outputPhases.low);
    coarse.output = Line::over(output.line.extent().plus(before).inBlocksOf(output.scale),
                               output.line.stride * output.scale);
}

bool Polyphase::splitsFilterLike(const Polyphase& other) const {
    const auto isAlike = [](const Phases& a, const Phases& b) {
        return a.count == b.count && a.filterStep == b.filterStep;
    };
    return filter.scale == other.filter.scale && filter.shift == other.filter.shift &&
           coarse.lags == other.coarse.lags && std::ranges::equal(phases, other.phases, isAlike);
}

Problem coarsened(Problem problem) {
    for (Axis& axis : problem.axes) {
        axis = Polyphase(problem, axis).coarse;
    }
    return problem;
}

} // namespace gpuconv::fusion
