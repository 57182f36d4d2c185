#pragma once

#include "fusion/problem/problem.hpp"
#include "ir/kernel.hpp"

#include <cstdint>
#include <cstdlib>
#include <vector>

namespace gpuconv::fusion {

/// Says which term of a line each position along one axis of the grid holds. Padding, cropping, boundaries
/// and segments are all expressed by this map.
///
/// The first `ahead` positions have offsets 0, 1, ..., and the last `behind` ones have offsets ..., -2, -1.
/// The positions between are zero when read, and dropped when written. An offset stands for the term of index
/// `offset + shift`, plus `linkStep` for each step along the axis `link`.
///
/// For example, a filter with lags from -1 to 2 on 8 positions has `ahead` = 3 and `behind` = 1, and lies
/// there as h(0) h(1) h(2) 0 0 0 0 h(-1).
struct AxisMap {
    std::int64_t length = 1; ///< Positions on the grid, or 1 if the array is the same at all of them.
    std::int64_t ahead = 1;
    std::int64_t behind = 0;
    std::int64_t shift = 0;
    Line line;
    bool negateBehind = false; ///< On a negacyclic grid, what wraps around changes sign.

    bool isTransformed = false;
    Steps steps; ///< How far each of the problem's coordinates moves from one element to the next.

    /// The grid's axis of segments or of taps that moves this map along its line, or -1.
    int link = -1;

    std::int64_t linkStep = 0;

    /// The axis has no terms of its own: it is another axis's `link`, or the row or column of a matrix.
    bool isIndirect = false;

    /// The map in which position p is element p, with no padding.
    static AxisMap whole(std::int64_t length, std::int64_t stride) {
        return {.length = length, .ahead = length, .line = Line::plain(length, stride)};
    }

    /// How many positions, from 0 on, may hold a term. All later ones are zero when read, and dropped when
    /// written.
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
    std::int64_t origin = 0; ///< The offset, in elements, of the element with all indices 0.
    std::vector<AxisMap> axes;
    int temporary = 0; ///< Its number among the temporaries, if its role is `Workspace`.

    /// Whether it is a natural spectrum along the transformed axes. For real data, the grid's axis
    /// `halvedAxis` then stops at length / 2.
    bool isSpectral = false;
    int halvedAxis = -1;

    bool isSliced = false;               ///< It has room only for the items of one slice of the batch.
    ir::Reuse reuse = ir::Reuse::Likely; ///< A hint on whether to keep its elements in the cache.

    Type type() const { return operand.type; }

    /// The buffer of one of its channels or entries (`part`). If it is planar, plane 0 has the real parts and
    /// plane 1 the imaginary ones.
    Argument argument(int part = 0, int plane = 0) const {
        return {role, temporary + part * operand.planes() + plane};
    }

    /// The runs of its function, or null if there are none.
    const Runs* runs() const {
        return operand.function && operand.function->runs ? &*operand.function->runs : nullptr;
    }

    /// Whether a store to it has no effect, because it has neither memory nor a function.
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
