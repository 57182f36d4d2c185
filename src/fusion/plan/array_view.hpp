#pragma once

#include "fusion/problem/problem.hpp"
#include "ir/kernel.hpp"

#include <cstdint>
#include <cstdlib>
#include <vector>

namespace gpuconv::fusion {

/// Lays a line on one axis of a grid. Padding, cropping, boundaries and segments are all this map.
///
/// The first `ahead` positions have lags 0, 1, ..., and the last `behind` ones have lags ..., -2, -1. The
/// positions between are zero when read, and dropped when written. A lag stands for the term of index
/// `lag + shift`, plus `linkStep` for each step along the axis `link`.
struct AxisMap {
    std::int64_t length = 1; ///< Positions on the grid, or 1 if the array is the same at all of them.
    std::int64_t ahead = 1;
    std::int64_t behind = 0;
    std::int64_t shift = 0;
    Line line;
    bool negateBehind = false; ///< On a negacyclic grid, what wraps around changes sign.

    bool isTransformed = false;
    Steps steps; ///< Of each of the problem's coordinates, for one element.

    int link = -1;
    std::int64_t linkStep = 0;
    bool isIndirect = false; ///< It is a link, or the row or column of a matrix: it has no terms of its own.

    /// Every position is its own element.
    static AxisMap whole(std::int64_t length, std::int64_t stride) {
        return {.length = length, .ahead = length, .line = Line::plain(length, stride)};
    }

    /// The positions from here on are all zero, or all dropped.
    std::int64_t live() const { return behind > 0 ? length : ahead; }

    /// Whether position p is element p, for as long as there are elements.
    bool isIdentity() const {
        return !isIndirect && link < 0 && behind == 0 && line.isPlain() && shift == line.first;
    }
};

/// An array as a pass sees it, with one map for each axis of the grid.
struct ArrayView {
    BufferRole role = BufferRole::Input;
    Operand operand;
    std::int64_t origin = 0; ///< Where the element with all indices 0 is.
    std::vector<AxisMap> axes;
    int temporary = 0; ///< Its number, if its slot is the workspace.

    /// Along transformed axes it holds bins in natural order. Of real data, one axis stops at length / 2.
    bool isSpectral = false;
    int halvedAxis = -1;

    bool isSliced = false; ///< It has room only for the items of one slice of the batch.
    ir::Reuse reuse = ir::Reuse::Likely;

    Type type() const { return operand.type; }

    /// The buffer of one plane of one of its channels or entries.
    Argument argument(int part = 0, int plane = 0) const {
        return {role, temporary + part * operand.planes() + plane};
    }

    /// Those of its function, or null.
    const Runs* runs() const {
        return operand.function && operand.function->runs ? &*operand.function->runs : nullptr;
    }

    /// Whether nothing comes of what is stored to it.
    bool isDropped() const { return !operand.hasMemory && !operand.function; }

    std::int64_t spanBytes() const {
        std::int64_t last = 0;
        for (const AxisMap& axis : axes) {
            last += (axis.line.count - 1) * std::abs(axis.line.stride);
        }
        return (last + 1) * sizeOf(type());
    }
};

} // namespace gpuconv::fusion
