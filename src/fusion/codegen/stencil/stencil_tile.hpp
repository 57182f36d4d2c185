#pragma once

#include "fusion/codegen/memory/array_access.hpp"
#include "fusion/plan/stencil.hpp"

namespace gpuconv::fusion {

/// A position along each axis of the grid. Along a stencil's row it counts elements, colours included.
using Positions = std::vector<Position>;

/// One work-group's tile of a stencil, and its boxes in shared memory: what all parts of its code share.
class StencilTile {
public:
    StencilTile(PassContext& context, ir::Value group);

    /// Another tile of the same work-group, `tiles` further on along each axis.
    StencilTile movedBy(const Positions& tiles) const;

    /// A task of a spread, and whether the thread has one in that round.
    struct Task {
        Positions index;
        ir::Value exists;
    };

    Task taskOf(const Spread& spread, ir::Value round) const;

    /// The digits of a counter in row-major order over `counts`.
    Positions digitsOf(ir::Value counter, const Counts& counts) const;

    /// The coordinate at some positions, with the colour taken out of that along the row.
    ThreadCoord coordAt(Positions positions) const;

    /// The positions along the summed axes in one turn of the loop over them, and 0 along the others.
    Positions termOf(ir::Value turn) const;

    /// Whether the call takes these positions along the batch axes. Axes along which `view` is the
    /// same do not count.
    ir::Value isInCall(const ThreadCoord& placed, const ArrayView& view) const;

    /// Whether an output lies on the grid, and within the call along the batch axes.
    ir::Value isOnGrid(const ThreadCoord& placed) const;

    /// The cell of a box at an index, which along the row counts vectors.
    static ir::Value cellAt(const Stencil::Box& box, const Positions& index);

    /// Emits `body` for each block that the thread takes in a sweep, with the block's index.
    void forEachBlock(const Stencil::Sweep& sweep, const std::function<void(const Positions&)>& body) const;

    Values loadCell(ir::Value cell) const;
    void storeCell(ir::Value cell, const Values& values, ir::Value condition) const;

    PassContext& context;
    ir::Builder& builder;
    const Stencil& stencil;
    const DirectSum& sum;
    ThreadCoord coord; ///< That of the tile's first output.
    Positions corner;  ///< The positions of that output.
};

} // namespace gpuconv::fusion
