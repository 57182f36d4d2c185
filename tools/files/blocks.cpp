#include "files/blocks.hpp"

#include "support/shapes.hpp"

#include <algorithm>

namespace gpuconv::cli {
namespace {

/// Along one axis, `count` elements of a block from `place` on. They repeat the input's from `source` on:
/// forwards if `direction` is 1, backwards if it is -1, and always the same one if it is 0.
struct Stretch {
    std::int64_t place = 0;
    std::int64_t count = 0;
    std::int64_t source = 0;
    std::int64_t direction = 1;
};

/// The element that the boundary repeats at `index`, which is less than `extent` away from the input.
std::int64_t repeatedAt(std::int64_t index, std::int64_t extent, Boundary boundary) {
    const bool isBefore = index < 0;
    switch (boundary) {
        case Boundary::Wrap: return isBefore ? index + extent : index - extent;
        case Boundary::Reflect: return (isBefore ? -1 : 2 * extent - 1) - index;
        case Boundary::Mirror: return (isBefore ? 0 : 2 * extent - 2) - index;
        default: return isBefore ? 0 : extent - 1;
    }
}

/// What a block that starts at `start` holds before, inside and after the input. Zeros need no stretch.
std::vector<Stretch> stretchesOf(const Cut& cut, std::int64_t start, std::int64_t extent) {
    const std::int64_t reach = cut.boundary == Boundary::Zero ? 0 : cut.overlap;
    std::vector<Stretch> stretches;
    for (const auto& [from, to] :
         {std::pair<std::int64_t, std::int64_t>{-reach, 0}, {0, extent}, {extent, extent + reach}}) {
        const std::int64_t first = std::max(from, start);
        const std::int64_t count = std::min(to, start + cut.length) - first;
        if (count <= 0) {
            continue;
        }
        Stretch& stretch = stretches.emplace_back(Stretch{first - start, count, first});
        if (first < 0 || first >= extent) {
            stretch.source = repeatedAt(first, extent, cut.boundary);
            stretch.direction = count == 1 ? 1 : repeatedAt(first + 1, extent, cut.boundary) - stretch.source;
        }
    }
    return stretches;
}

/// Fills the box of a block that one stretch for each axis spans.
void fillFromInput(Values& block, const std::vector<Stretch>& stretches, ArrayReader& reader,
                   const Tiling& tiling, Precision precision) {
    Box source;
    Box target;
    for (const Stretch& stretch : stretches) {
        const std::int64_t last = stretch.source + (stretch.count - 1) * stretch.direction;
        source.first.push_back(std::min(stretch.source, last));
        source.extents.push_back(std::abs(last - stretch.source) + 1);
        target.first.push_back(stretch.place);
        target.extents.push_back(stretch.count);
    }
    Values values = reader.read(tiling.input, source);
    values.convertTo(precision);

    const Shape shape = tiling.inputBlock();
    if (source.extents == shape) {
        block = std::move(values);
        return;
    }
    Placement from{.strides = denseStridesOf(source.extents)};
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        from.offset += (stretches[axis].source - source.first[axis]) * from.strides[axis];
        from.strides[axis] *= stretches[axis].direction;
    }
    const int parts = reader.info().parts();
    block.resize(productOf(shape) * parts);
    copyBox(values, from, block, placeIn(shape, target.first), target.extents, parts);
}

} // namespace

Block readBlock(ArrayReader& reader, const Tiling& tiling, std::int64_t number, Precision precision) {
    const Shape resultFirst = tiling.resultBox(number).first;
    std::vector<std::vector<Stretch>> stretches;
    Shape stretchCounts;
    Box unseen; // The part of the block that lies in the input and in no earlier block.
    for (std::size_t axis = 0; axis < tiling.cuts.size(); ++axis) {
        const std::int64_t extent = tiling.input[axis];
        const Cut cut = tiling.cuts[axis].value_or(Cut{.length = extent});
        const std::int64_t start = resultFirst[axis] - cut.lead;
        stretchCounts.push_back(std::ssize(stretches.emplace_back(stretchesOf(cut, start, extent))));
        unseen.first.push_back(resultFirst[axis] == 0 ? cut.lead : cut.overlap);
        unseen.extents.push_back(
            std::max<std::int64_t>(std::min(cut.length, extent - start) - unseen.first.back(), 0));
    }

    Block block{Values(precision, 0)};
    Shape choice(stretches.size());
    for (bool hasMore = productOf(stretchCounts) > 0; hasMore; hasMore = advance(choice, stretchCounts)) {
        std::vector<Stretch> chosen(choice.size());
        for (std::size_t axis = 0; axis < choice.size(); ++axis) {
            chosen[axis] = stretches[axis][choice[axis]];
        }
        fillFromInput(block.values, chosen, reader, tiling, precision);
    }
    const int parts = reader.info().parts();
    block.values.resize(productOf(tiling.inputBlock()) * parts);

    if (productOf(unseen.extents) > 0 && block.values.countNonFinite() > 0) {
        block.nonFinite = cutOut(block.values, tiling.inputBlock(), unseen, parts).countNonFinite();
    }
    return block;
}

} // namespace gpuconv::cli
