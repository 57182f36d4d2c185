#include "commands/choose_tiling.hpp"

#include "support/shapes.hpp"

#include <algorithm>
#include <cmath>

namespace gpuconv::cli {
namespace {

std::int64_t productBefore(const Shape& shape, std::ptrdiff_t axis) {
    return productOf(Shape(shape.begin(), shape.begin() + axis));
}

std::int64_t productAfter(const Shape& shape, std::ptrdiff_t axis) {
    return productOf(Shape(shape.begin() + axis + 1, shape.end()));
}

/// The elements in one step along an axis.
std::int64_t productWithout(Shape shape, std::ptrdiff_t axis) {
    shape[axis] = 1;
    return productOf(shape);
}

/// The least length of a block along an axis at which the work on overlaps, and on seeks, stays small.
std::int64_t leastLength(const Tiling& tiling, std::ptrdiff_t axis, std::int64_t overlap,
                         const BlockLimits& limits) {
    // That is 1024 elements in a block of 2^24 numbers.
    const auto shortestRun = static_cast<std::int64_t>(std::sqrt(limits.numbers) / 4);

    std::int64_t elementsPerStep = productAfter(tiling.input, axis);
    if (limits.isInputColumnMajor) {
        elementsPerStep = std::min(elementsPerStep, productBefore(tiling.input, axis));
    }
    return std::max(4 * overlap + 1, divideRoundingUp(shortestRun, elementsPerStep));
}

} // namespace

Tiling chooseTiling(const Job& job, const BlockLimits& limits) {
    const std::vector<Job::Axis> axes = job.axes();
    Tiling tiling;
    for (const Job::Axis& axis : axes) {
        tiling.input.push_back(axis.input);
        tiling.result.push_back(axis.result);
    }
    tiling.cuts.resize(axes.size());
    if (limits.hasAlpha) {
        ++tiling.input.back();
        ++tiling.result.back();
    }

    const bool isCircular = job.problem.mode == Mode::Circular;
    const Boundary boundary = isCircular ? Boundary::Wrap : job.problem.boundary.value_or(Boundary::Zero);
    for (std::ptrdiff_t axis = 0; axis < std::ssize(axes); ++axis) {
        if (!axes[axis].mayBeCut || productAfter(tiling.result, axis) % limits.channels != 0) {
            continue;
        }
        const std::int64_t elementsPerStep =
            std::max(productWithout(tiling.inputBlock(), axis), productWithout(tiling.resultBlock(), axis));
        const std::int64_t overlap = axes[axis].taps - 1;
        const std::int64_t length = std::max(limits.numbers / job.result.parts() / elementsPerStep,
                                             leastLength(tiling, axis, overlap, limits));
        if (length < tiling.input[axis]) {
            // The last block costs as much as any other, so all get an equal share.
            const std::int64_t blocks = divideRoundingUp(tiling.result[axis], length - overlap);
            tiling.cuts[axis] = Cut{.length = divideRoundingUp(tiling.result[axis], blocks) + overlap,
                                    .overlap = overlap,
                                    .lead = overlap - axes[axis].origin,
                                    .boundary = boundary};
        }
    }
    return tiling;
}

} // namespace gpuconv::cli
