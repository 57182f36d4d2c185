#include "fusion/problem/pieces.hpp"

#include "support/integers.hpp"

#include <algorithm>

namespace gpuconv::fusion {
namespace {

/// The largest fractions of an axis's transform length that a segment may keep, for the cut to be worth
/// making, and for it to count as cheap.
constexpr double mostKept = 0.9;
constexpr double mostKeptCheaply = 0.55;

/// Whether the host can gather a line by copying: each term is one element as it stands, or zero, or the
/// boundary's constant.
bool isGathered(const Line& line) {
    return line.oddSide == 0 && !line.flips && (line.period == 0 || line.support.size() <= line.period);
}

/// An axis with half of its outputs. Along a convolved axis, the input becomes all the terms that those
/// outputs take, so that it needs no boundary.
Axis bisected(const Problem& problem, Axis axis) {
    axis.output = Line::plain(ceilDivide(axis.output.count, 2), 0, axis.output.first);
    if (axis.isConvolved()) {
        const Interval taken = axis.output.stored() - problem.delays(axis);
        axis.input = Line::plain(taken.size(), 0, taken.low);
    } else {
        axis.extent.bound = axis.output.count;
        axis.input = Line::plain(std::min(axis.input.count, axis.extent.bound), 0);
        axis.filter = Line::plain(std::min(axis.filter.count, axis.extent.bound), 0);
    }
    return axis;
}

/// The fraction of an axis's transform length that is left after a cut; the less, the better. It is 0 for a
/// batch, which wastes nothing, and 1 for an axis that cannot be cut.
double keptByHalving(const Problem& problem, const Axis& axis) {
    if (axis.output.count == 1 || axis.channel != Channel::None || !isGathered(axis.input)) {
        return 1;
    }
    if (!axis.isConvolved()) {
        return 0;
    }
    const std::int64_t length =
        std::max(axis.grid > 0 ? axis.grid : shortestPaddedLength(problem, axis), axis.output.count);
    return static_cast<double>(bisected(problem, axis).input.count) / static_cast<double>(length);
}

} // namespace

bool canGoInPieces(const Problem& problem) {
    const bool fillsStorage = isStorage(problem.input.type) && problem.input.constant != 0.0;
    return problem.kind == Problem::Kind::Convolution && problem.functions().empty() && !fillsStorage &&
           !problem.input.isPlanar && !problem.filter.isPlanar && !problem.output.isPlanar;
}

Problem densePiece(Problem whole) {
    whole.inPlace = false;
    for (Axis& axis : whole.axes) {
        axis.extent = axis.extent.fixed();

        // The host writes a constant boundary into the piece. If the device added it, it would put the
        // constant beside the zeros that a segment has beyond the input.
        if (const Interval terms = axis.input.support; axis.input.boundary == Boundary::Constant) {
            axis.input = Line::plain(terms.size(), 0, terms.low);
        }
    }
    for (const Array array : {inputArray, filterArray, outputArray}) {
        makeDense(whole, array);
    }
    numberFilters(whole);
    return whole;
}

std::optional<Bisection> bisect(const Problem& piece) {
    const auto keptOf = [&](const Axis& axis) { return keptByHalving(piece, axis); };
    Problem half = piece;
    Axis& axis = *std::ranges::min_element(half.axes, {}, keptOf);
    const double kept = keptOf(axis);
    if (kept > mostKept) {
        return std::nullopt;
    }
    axis = bisected(piece, axis);
    return Bisection{densePiece(std::move(half)), kept <= mostKeptCheaply};
}

std::int64_t countPieces(const Problem& whole, const Problem& piece) {
    std::int64_t count = 1;
    for (std::size_t a = 0; a < whole.axes.size(); ++a) {
        count *= ceilDivide(whole.axes[a].output.count, piece.axes[a].output.count);
    }
    return count;
}

std::vector<Stretch> stretchesOf(const Axis& whole, const Axis& piece, Array array, std::int64_t first) {
    const Line& all = whole.*array.line;
    const Line& part = piece.*array.line;
    if (!whole.isConvolved() || array.line != &Axis::input || !part.isPlain()) {
        const bool followsOutput = whole.isConvolved() ? array.line == &Axis::output : all.count > 1;
        const std::int64_t from = followsOutput ? first : 0;
        return {{{0, std::min(part.count, all.count - from) - 1}, from}};
    }

    const Interval terms = part.stored() + first;
    std::vector<Stretch> stretches;
    forEachStretch(all, terms, [&](Stretch stretch) {
        stretch.terms = stretch.terms + -terms.low;
        stretches.push_back(stretch);
    });
    return stretches;
}

} // namespace gpuconv::fusion
