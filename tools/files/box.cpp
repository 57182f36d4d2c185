#include "files/box.hpp"

#include "support/shapes.hpp"

#include <algorithm>
#include <numeric>

namespace gpuconv::cli {
namespace {

/// `index` may leave out the last axes.
std::int64_t offsetOf(const Shape& index, const Placement& placement) {
    return std::inner_product(index.begin(), index.end(), placement.strides.begin(), placement.offset);
}

} // namespace

bool advance(Shape& index, const Shape& extents) {
    for (std::size_t axis = index.size(); axis-- > 0; index[axis] = 0) {
        if (++index[axis] < extents[axis]) {
            return true;
        }
    }
    return false;
}

void forEachRun(const Shape& shape, const Box& box,
                const std::function<void(std::int64_t, std::int64_t)>& visit) {
    const Placement placement = placeIn(shape, box.first);
    Shape outer = box.extents;
    std::int64_t run = 1;
    for (; !outer.empty() && placement.strides[outer.size() - 1] == run; outer.pop_back()) {
        run *= outer.back();
    }
    Shape index(outer.size());
    do {
        visit(offsetOf(index, placement), run);
    } while (advance(index, outer));
}

Placement placeIn(const Shape& shape, const Shape& first) {
    Placement placement{.strides = denseStridesOf(shape)};
    placement.offset = offsetOf(first, placement);
    return placement;
}

void copyBox(const Values& source, const Placement& from, Values& target, const Placement& to, Shape extents,
             int parts) {
    // The last axes are copied as one run, as far as they are dense on both sides.
    std::int64_t run = 1;
    for (; !extents.empty(); extents.pop_back()) {
        const std::size_t axis = extents.size() - 1;
        if (extents[axis] > 1 && (from.strides[axis] != run || to.strides[axis] != run)) {
            break;
        }
        run *= extents[axis];
    }
    target.visit([&](auto& targets) {
        source.visit([&](const auto& sources) {
            Shape index(extents.size());
            do {
                std::copy_n(&sources[offsetOf(index, from) * parts], run * parts,
                            &targets[offsetOf(index, to) * parts]);
            } while (advance(index, extents));
        });
    });
}

Values cutOut(const Values& values, const Shape& shape, const Box& box, int parts) {
    Values part(values.precision(), productOf(box.extents) * parts);
    copyBox(values, placeIn(shape, box.first), part, {.strides = denseStridesOf(box.extents)}, box.extents,
            parts);
    return part;
}

} // namespace gpuconv::cli
