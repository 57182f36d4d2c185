#include "fusion/grid.hpp"

#include <algorithm>

namespace gpuconv::fusion {
namespace {

struct Maps {
    AxisMap input;
    AxisMap kernel;
    AxisMap output;
};

/// The taps that reach a kept output from a sample, with tap `start` at lag 0.
AxisMap reachingTaps(std::int64_t samples, std::int64_t taps, std::int64_t outputs, std::int64_t start) {
    return {.ahead = std::min(taps - start, outputs), .behind = std::min(start, samples - 1), .shift = start};
}

Maps convolvedMaps(const Axis& axis, std::int64_t length) {
    const std::int64_t n = axis.input.count;
    const std::int64_t k = axis.kernel.count;
    Maps maps{.input = {.ahead = n}, .output = {.ahead = axis.output.count}};

    if (!axis.periodic) {
        maps.kernel = reachingTaps(n, k, axis.output.count, axis.start);
    } else if (length == n) {
        maps.kernel = {.ahead = std::min(k, n), .period = k > n ? n : 0};
    } else if (length >= 2 * n - 1) { // The kernel is extended periodically, and the input padded.
        maps.kernel = {.ahead = n, .behind = n - 1, .shift = n, .period = n};
    } else { // The input is led in by its last k - 1 samples.
        maps.input = {.ahead = n + k - 1, .shift = n - (k - 1), .period = n};
        maps.kernel = reachingTaps(n + k - 1, k, n, k - 1);
    }

    maps.input.length = maps.kernel.length = maps.output.length = length;
    return maps;
}

Maps batchMaps(const Axis& axis) {
    const AxisMap items = AxisMap::whole(axis.output.count, 0);
    return {items, AxisMap::whole(axis.kernel.count, 0), items};
}

void append(ArrayView& view, AxisMap map, const Extent& extent) {
    map.count = extent.count;
    map.stride = extent.stride;
    view.axes.push_back(map);
    view.origin -= std::min<std::int64_t>(extent.stride, 0) * (extent.count - 1);
}

} // namespace

std::int64_t shortestPaddedLength(const Axis& axis) {
    const std::int64_t n = axis.input.count;
    if (axis.periodic) {
        return n + std::min(axis.kernel.count, n) - 1;
    }
    // Outputs lag samples by 1 - n to outputs - 1, and no tap may be congruent to another lag in that range.
    const AxisMap taps = reachingTaps(n, axis.kernel.count, axis.output.count, axis.start);
    return std::max(axis.output.count + taps.behind, n + taps.ahead - 1);
}

Grid::Grid(const Problem& problem, std::vector<std::int64_t> transformLengths)
    : lengths(std::move(transformLengths)),
      input{.slot = Slot::Input, .type = problem.inputType, .aliased = problem.inPlace},
      kernel{.slot = Slot::Kernel, .type = problem.kernelType},
      output{.slot = Slot::Output, .type = problem.outputType, .aliased = problem.inPlace} {
    for (std::size_t a = 0; a < lengths.size(); ++a) {
        const Axis& axis = problem.axes[a];
        const Maps maps = axis.convolved ? convolvedMaps(axis, lengths[a]) : batchMaps(axis);
        append(input, maps.input, axis.input);
        append(kernel, maps.kernel, axis.kernel);
        append(output, maps.output, axis.output);
    }

    const auto transformed = std::ranges::find_if(lengths, [](std::int64_t length) { return length > 1; });
    firstAxis =
        static_cast<int>(transformed != lengths.end()
                             ? transformed - lengths.begin()
                             : std::ranges::find_if(problem.axes, &Axis::convolved) - problem.axes.begin());

    if (problem.isReal()) {
        // Padding hides the wrap, so it may as well be the negacyclic one, which keeps fewer bins.
        const std::int64_t length = lengths[firstAxis];
        const bool folds = length % 2 == 0 && length >= shortestPaddedLength(problem.axes[firstAxis]);
        firstKind = folds ? fft::Butterfly::Kind::Folded : fft::Butterfly::Kind::Real;
        kernel.axes[firstAxis].negateBehind = folds;
    }
}

} // namespace gpuconv::fusion
