#include "files/tiling.hpp"

#include "support/shapes.hpp"

#include <algorithm>

namespace gpuconv::cli {
namespace {

Shape blocksAlongEachAxis(const Tiling& tiling) {
    Shape counts = tiling.resultBlock();
    std::ranges::transform(tiling.result, counts, counts.begin(), divideRoundingUp);
    return counts;
}

} // namespace

std::int64_t Tiling::blockCount() const {
    return productOf(blocksAlongEachAxis(*this));
}

Shape Tiling::inputBlock() const {
    Shape shape(cuts.size());
    std::ranges::transform(cuts, input, shape.begin(),
                           [](const auto& cut, std::int64_t whole) { return cut ? cut->length : whole; });
    return shape;
}

Shape Tiling::resultBlock() const {
    Shape shape(cuts.size());
    std::ranges::transform(cuts, result, shape.begin(),
                           [](const auto& cut, std::int64_t whole) { return cut ? cut->step() : whole; });
    return shape;
}

Box Tiling::resultBox(std::int64_t block) const {
    const Shape counts = blocksAlongEachAxis(*this);
    Box box{Shape(cuts.size()), resultBlock()};
    for (std::size_t axis = cuts.size(); axis-- > 0; block /= counts[axis]) {
        box.first[axis] = block % counts[axis] * box.extents[axis];
        box.extents[axis] = std::min(box.extents[axis], result[axis] - box.first[axis]);
    }
    return box;
}

} // namespace gpuconv::cli
