#include "fusion/plan/array_view.hpp"

#include <algorithm>

namespace gpuconv::fusion {

std::int64_t ArrayView::spanBytes() const {
    std::int64_t last = origin;
    std::int64_t lastOfFactors = 0;
    for (const AxisMap& axis : axes) {
        const Line& line = axis.line;
        const std::int64_t reach =
            (line.factorStart.value_or(0) + line.count - 1) * std::max<std::int64_t>(line.stride, 0);
        last += line.factorStart ? 0 : reach;
        lastOfFactors = std::max(lastOfFactors, line.factorStart ? reach : 0);
    }
    return (last + lastOfFactors + 1) * sizeOf(type()) - savedBytes;
}

std::vector<int> ArrayView::factorAxes() const {
    std::vector<int> found;
    for (int axis = 0; axis < std::ssize(axes); ++axis) {
        if (axes[axis].line.factorStart) {
            found.push_back(axis);
        }
    }
    return found;
}

ArrayView ArrayView::factorAlong(int axis) const {
    ArrayView factor = *this;
    for (const int other : factorAxes()) {
        if (other != axis) {
            factor.holdFirst(other);
        }
    }
    return factor;
}

void ArrayView::holdFirst(int axis) {
    for (const AxisMap::Link& link : std::exchange(axes[axis], {}).links) {
        axes[link.axis] = {};
    }
}

} // namespace gpuconv::fusion
