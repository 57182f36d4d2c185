#include "trials/oracle.hpp"

#include "trials/exact_sum.hpp"
#include "trials/index_map.hpp"
#include "trials/taps.hpp"

#include <algorithm>

namespace gpuconv::trials {
namespace {

std::int64_t sampleAt(const Axis& axis, std::int64_t position) {
    const std::int64_t n = axis.samples;
    if (position >= 0 && position < n) {
        return position;
    }
    switch (axis.boundary) {
        case Boundary::Zero: return toZero;
        case Boundary::Constant: return toConstant;
        case Boundary::Wrap: return modulo(position, n);
        case Boundary::Nearest: return position < 0 ? 0 : n - 1;
        case Boundary::Reflect: return std::min(modulo(position, 2 * n), modulo(-1 - position, 2 * n));
        case Boundary::Mirror:
            return n == 1 ? 0 : std::min(modulo(position, 2 * n - 2), modulo(-position, 2 * n - 2));
    }
    return toZero;
}

std::vector<IndexMap> sampleMaps(const Problem& problem, const std::vector<Range>& positions) {
    std::vector<IndexMap> maps(positions.size());
    for (std::size_t a = 0; a < maps.size(); ++a) {
        maps[a] = tabulated(positions[a].count, [&](std::int64_t p) {
            return sampleAt(problem.axes[a], positions[a].first + p);
        });
    }
    return maps;
}

/// Reversed along the convolved axes, and conjugated.
ExactArray flipped(const Problem& problem, const ExactArray& array) {
    std::vector<IndexMap> maps(array.shape.size());
    for (std::size_t a = 0; a < maps.size(); ++a) {
        maps[a] = identity(array.shape[a]);
        if (problem.axes[a].convolved) {
            std::ranges::reverse(maps[a]);
        }
    }
    ExactArray result = gathered(array, maps);
    for (Exact& value : result.values) {
        value = std::conj(value);
    }
    return result;
}

/// The problem as `y[i] = sum_j h[j] * x[i + start - j]`, where x is the input at `positions` and h the
/// matrix at its delays.
struct Sum {
    explicit Sum(const Problem& problem) {
        for (const Axis& axis : problem.axes) {
            const bool extends = axis.convolved && axis.boundary != Boundary::Zero;
            positions.push_back(extends ? problem.reach(axis) : Range{0, axis.samples});
            extents.push_back(positions.back().count);
            start.push_back(axis.window.first - problem.delays(axis).first - positions.back().first);
        }
    }

    /// The start of the transposed sum, in which `flipped` is the flipped one of x and h.
    Index transposedStart(const ExactArray& flipped) const {
        return tabulated(std::ssize(start), [&](std::int64_t a) { return flipped.shape[a] - 1 - start[a]; });
    }

    std::vector<Range> positions;
    Shape extents;
    Index start;
};

/// `result` is made of the products of `a` and `b`.
Expected withRms(const Problem& problem, const ExactArray& a, const ExactArray& b, ExactArray result) {
    long double unrelated = a.meanSquare() * b.meanSquare();
    long double actual = result.meanSquare();
    for (std::size_t d = 0; d < problem.axes.size(); ++d) {
        const Axis& axis = problem.axes[d];
        const auto kept = static_cast<long double>(result.shape[d]);
        const auto full = static_cast<long double>(a.shape[d] + b.shape[d] - 1);

        // Each factor is the number of products in one element.
        if (!axis.convolved) {
            unrelated *= static_cast<long double>(std::max(a.shape[d], b.shape[d])) / kept;
        } else if (axis.boundary == Boundary::Zero) {
            unrelated *= static_cast<long double>(a.shape[d] * b.shape[d]) / full;
            actual *= std::min(kept / full, 1.0L);
        } else {
            unrelated *= static_cast<long double>(axis.window.count * problem.delays(axis).count) /
                         std::min(kept, full);
        }
    }
    return {std::move(result), std::sqrt(std::max(unrelated, actual))};
}

} // namespace

ExactArray delayedMatrix(const Problem& problem, const ExactArray& kernel) {
    const ExactArray matrix = wholeMatrix(problem, kernel);
    return problem.correlate ? flipped(problem, matrix) : matrix;
}

ExactArray extended(const Problem& problem, const ExactArray& input, const std::vector<Range>& positions) {
    return gathered(input, sampleMaps(problem, positions), problem.constant);
}

ExactArray foldedBack(const Problem& problem, const ExactArray& values, const std::vector<Range>& positions) {
    return scattered(values, sampleMaps(problem, positions), problem.inputShape());
}

Expected expectedResult(const Problem& problem, const ExactArray& input, const ExactArray& kernel,
                        Transform transform) {
    const Sum sum(problem);
    const ExactArray x = extended(problem, input, sum.positions);
    const ExactArray h = delayedMatrix(problem, kernel);
    return withRms(problem, x, h,
                   exactSum(x, h, problem.convolved(), sum.start, problem.outputShape(), transform));
}

Expected expectedInputAdjoint(const Problem& problem, const ExactArray& output, const ExactArray& kernel,
                              Transform transform) {
    const Sum sum(problem);
    const ExactArray h = flipped(problem, delayedMatrix(problem, kernel));
    const ExactArray x =
        exactSum(output, h, problem.convolved(), sum.transposedStart(h), sum.extents, transform);
    return withRms(problem, output, h, foldedBack(problem, x, sum.positions));
}

Expected expectedKernelAdjoint(const Problem& problem, const ExactArray& output, const ExactArray& input,
                               Transform transform) {
    const Sum sum(problem);
    const ExactArray x = flipped(problem, extended(problem, input, sum.positions));
    const ExactArray h =
        exactSum(x, output, problem.convolved(), sum.transposedStart(x), problem.kernelShape(), transform);

    std::vector<IndexMap> given;
    given.reserve(problem.axes.size());
    for (const Axis& axis : problem.axes) {
        given.push_back(
            tabulated(axis.elements, [&](std::int64_t j) { return axis.lagOf(j) - axis.lags.first; }));
    }
    return withRms(problem, x, output, gathered(problem.correlate ? flipped(problem, h) : h, given));
}

} // namespace gpuconv::trials
