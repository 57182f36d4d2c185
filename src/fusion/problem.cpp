#include "fusion/problem.hpp"

#include <algorithm>
#include <cstdlib>

namespace gpuconv::fusion {
namespace {

constexpr auto arrays = {&Axis::input, &Axis::kernel, &Axis::output};

/// Whether two batch axes step through every array as one axis would.
bool runOn(const Axis& outer, const Axis& inner) {
    return !outer.convolved && !inner.convolved && inner.perItem == 0 &&
           std::ranges::all_of(arrays, [&](auto array) {
               const Extent& a = outer.*array;
               const Extent& b = inner.*array;
               return (a.count == 1) == (b.count == 1) && a.stride == b.stride * b.count;
           });
}

} // namespace

Problem simplified(Problem problem) {
    std::vector<Axis> axes = std::move(problem.axes);
    for (Axis& axis : axes) {
        axis.convolved = axis.convolved && axis.kernel.count > 1;
    }
    std::erase_if(axes, [](const Axis& axis) { return !axis.convolved && axis.output.count == 1; });
    std::ranges::stable_sort(axes, std::greater(), [](const Axis& axis) {
        return std::abs(axis.output.count > 1 ? axis.output.stride : axis.input.stride);
    });

    problem.axes.clear();
    for (Axis axis : axes) {
        if (!problem.axes.empty() && runOn(problem.axes.back(), axis)) {
            axis.perItem = problem.axes.back().perItem * axis.output.count;
            for (const auto array : arrays) {
                (axis.*array).count *= (problem.axes.back().*array).count;
            }
            problem.axes.pop_back();
        }
        problem.axes.push_back(axis);
    }

    if (std::ranges::none_of(problem.axes, &Axis::convolved)) {
        problem.axes.push_back({.convolved = true});
    }
    return problem;
}

} // namespace gpuconv::fusion
