#include "fusion/pieces.hpp"

#include "fusion/grid.hpp"
#include "support/integers.hpp"

#include <algorithm>

namespace gpuconv::fusion {
namespace {

/// The parts of an axis's transform length that a segment may keep: to be worth cutting, and to be cheap.
constexpr double mostKept = 0.9;
constexpr double mostKeptCheaply = 0.55;

/// A segment's input is its outputs' samples and the taps - 1 before them, so that it needs no boundary.
Axis halved(Axis axis) {
    axis.output.count = ceilDivide(axis.output.count, 2);
    if (axis.convolved) {
        axis.periodic = false;
        axis.start = axis.kernel.count - 1;
        axis.input.count = axis.output.count + axis.start;
    } else {
        axis.input.count = std::min(axis.input.count, axis.output.count);
        axis.kernel.count = std::min(axis.kernel.count, axis.output.count);
    }
    return axis;
}

/// The part of the work that halving an axis leaves. A batch counts as the best.
double keptByHalving(const Axis& axis) {
    if (axis.output.count == 1 || !axis.convolved) {
        return axis.output.count == 1 ? 1 : 0;
    }
    const std::int64_t length = axis.periodic ? axis.input.count : shortestPaddedLength(axis);
    return static_cast<double>(halved(axis).input.count) / static_cast<double>(length);
}

} // namespace

Problem densePiece(Problem whole) {
    whole.inPlace = false;
    for (const auto array : {&Axis::input, &Axis::kernel, &Axis::output}) {
        std::int64_t stride = 1;
        for (auto axis = whole.axes.rbegin(); axis != whole.axes.rend(); ++axis) {
            Extent& extent = (*axis).*array;
            extent.stride = extent.count > 1 ? stride : 0;
            stride = cappedProduct(stride, extent.count);
            axis->perItem = 0;
        }
    }
    return whole;
}

std::optional<Cut> cutInHalf(const Problem& piece) {
    Problem half = piece;
    Axis& axis = *std::ranges::min_element(half.axes, {}, keptByHalving);
    const double kept = keptByHalving(axis);
    if (kept > mostKept) {
        return std::nullopt;
    }
    axis = halved(axis);
    return Cut{densePiece(std::move(half)), kept <= mostKeptCheaply};
}

std::int64_t elementsOf(const Problem& problem, Extent Axis::* array) {
    std::int64_t elements = 1;
    for (const Axis& axis : problem.axes) {
        elements = cappedProduct(elements, (axis.*array).count);
    }
    return elements;
}

std::int64_t countPieces(const Problem& whole, const Problem& piece) {
    std::int64_t count = 1;
    for (std::size_t a = 0; a < whole.axes.size(); ++a) {
        count *= ceilDivide(whole.axes[a].output.count, piece.axes[a].output.count);
    }
    return count;
}

std::vector<Overlap> overlapsOf(const Axis& whole, const Axis& piece, Extent Axis::* array,
                                std::int64_t first) {
    const std::int64_t available = (whole.*array).count;
    const std::int64_t wanted = (piece.*array).count;
    const bool isSamples = whole.convolved && array == &Axis::input;
    const bool followsOutput = whole.convolved ? array != &Axis::kernel : available > 1;

    // The element of the whole that the piece's first one stands for.
    const std::int64_t start = (followsOutput ? first : 0) + (isSamples ? whole.start - piece.start : 0);

    std::vector<Overlap> overlaps;
    if (isSamples && whole.periodic) {
        for (std::int64_t done = 0; done < wanted; done += overlaps.back().count) {
            const std::int64_t from = ((start + done) % available + available) % available;
            overlaps.push_back({done, from, std::min(wanted - done, available - from)});
        }
    } else if (const std::int64_t from = std::max<std::int64_t>(start, 0),
               to = std::min(start + wanted, available);
               from < to) {
        overlaps.push_back({from - start, from, to - from});
    }
    return overlaps;
}

} // namespace gpuconv::fusion
