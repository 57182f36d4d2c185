#include "trials/oracle.hpp"

#include "trials/exact_sum.hpp"
#include "trials/index_map.hpp"
#include "trials/taps.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace gpuconv::trials {
namespace {

std::int64_t sampleAt(const Axis& axis, std::int64_t position) {
    if (position % axis.up != 0) {
        return toZero;
    }
    position /= axis.up;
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
            positions.push_back(extends ? problem.reach(axis) : Range{0, axis.span()});
            extents.push_back(positions.back().count);
            windowShape.push_back(axis.window.count);
            kept.push_back(tabulated(axis.outputs(), [&](std::int64_t i) { return i * axis.down; }));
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
    Shape windowShape;
    std::vector<IndexMap> kept; ///< The outputs among those of the window.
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

namespace {

Expected finiteResult(const Problem& problem, const ExactArray& input, const ExactArray& kernel,
                      Transform transform) {
    const Sum sum(problem);
    const ExactArray x = extended(problem, input, sum.positions);
    const ExactArray h = delayedMatrix(problem, kernel);

    // The taps may reach only inserted zeros, while a transform still takes the samples.
    const ExactArray& transformed = x.meanSquare() > 0 ? x : input;
    const Expected inWindow = withRms(
        problem, transformed, h, exactSum(x, h, problem.convolved(), sum.start, sum.windowShape, transform));
    return {gathered(inWindow.output, sum.kept), inWindow.rms};
}

Expected finiteInputAdjoint(const Problem& problem, const ExactArray& output, const ExactArray& kernel,
                            Transform transform) {
    const Sum sum(problem);
    const ExactArray h = flipped(problem, delayedMatrix(problem, kernel));
    const ExactArray y = scattered(output, sum.kept, sum.windowShape);
    const ExactArray x = exactSum(y, h, problem.convolved(), sum.transposedStart(h), sum.extents, transform);
    return withRms(problem, y, h, foldedBack(problem, x, sum.positions));
}

bool isFinite(Exact value) {
    return std::isfinite(value.real()) && std::isfinite(value.imag());
}

template <class Function>
ExactArray mapped(ExactArray array, const Function& function) {
    std::ranges::transform(array.values, array.values.begin(), function);
    return array;
}

using Finite = Expected (*)(const Problem&, const ExactArray&, const ExactArray&, Transform);

/// Extends one of the two sums above to operands that are not finite. A result is NaN if it includes such a
/// value, which the same sum of zeros and ones tells. The second operand is the kernel.
Expected withSpoils(Finite sum, Problem problem, const std::array<ExactArray, 2>& operands,
                    Transform transform) {
    if (!problem.isSpoiled) {
        return sum(problem, operands[0], operands[1], transform);
    }
    const auto cleaned = [](Exact value) { return isFinite(value) ? value : 0; };
    Expected expected = sum(problem, mapped(operands[0], cleaned), mapped(operands[1], cleaned), transform);
    for (Axis& axis : problem.axes) {
        expected.mayBeFinite = expected.mayBeFinite || std::ranges::count(axis.parity, -1) > 0;
        std::ranges::fill(axis.parity, 1);
    }
    const Exact constant = problem.constant;
    for (const int spoiled : {0, 1}) {
        std::array<ExactArray, 2> marks = operands;
        const bool skipsZeros = problem.ignoresZeroTaps && spoiled == 0;
        marks[spoiled] = mapped(operands[spoiled], [](Exact value) { return isFinite(value) ? 0 : 1; });
        marks[1 - spoiled] =
            mapped(operands[1 - spoiled], [&](Exact value) { return skipsZeros && value == 0.0L ? 0 : 1; });
        problem.constant = spoiled == 1 && constant != 0.0L ? 1 : 0;
        const ExactArray counts = sum(problem, marks[0], marks[1], transform).output;
        for (std::size_t i = 0; i < counts.values.size(); ++i) {
            expected.output.values[i] = counts.values[i].real() > 0.5L ? NAN : expected.output.values[i];
        }
    }
    return expected;
}

} // namespace

Expected expectedResult(const Problem& problem, const ExactArray& input, const ExactArray& kernel,
                        Transform transform) {
    return withSpoils(finiteResult, problem, {input, kernel}, transform);
}

Expected expectedInputAdjoint(const Problem& problem, const ExactArray& output, const ExactArray& kernel,
                              Transform transform) {
    return withSpoils(finiteInputAdjoint, problem, {output, kernel}, transform);
}

Expected expectedKernelAdjoint(const Problem& problem, const ExactArray& output, const ExactArray& input,
                               Transform transform) {
    const Sum sum(problem);
    const ExactArray x = flipped(problem, extended(problem, input, sum.positions));
    const ExactArray y = scattered(output, sum.kept, sum.windowShape);
    const Shape lags = tabulated(std::ssize(problem.axes), [&](std::int64_t a) {
        return problem.axes[a].convolved ? problem.axes[a].lags.count : problem.axes[a].elements;
    });
    const ExactArray h = exactSum(x, y, problem.convolved(), sum.transposedStart(x), lags, transform);

    std::vector<IndexMap> given;
    given.reserve(problem.axes.size());
    for (const Axis& axis : problem.axes) {
        given.push_back(
            tabulated(axis.elements, [&](std::int64_t j) { return axis.lagOf(j) - axis.lags.first; }));
    }
    return withRms(problem, x, y, gathered(problem.correlate ? flipped(problem, h) : h, given));
}

} // namespace gpuconv::trials
