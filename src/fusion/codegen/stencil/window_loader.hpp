#pragma once

#include "fusion/codegen/accumulator.hpp"
#include "fusion/codegen/memory/row_access.hpp"
#include "fusion/codegen/stencil/stencil_tile.hpp"

namespace gpuconv::fusion {

/// Generates the code that brings a stencil's window into shared memory.
///
/// Where rows are contiguous, each thread first loads all its vectors that lie within a row, so that they are
/// in flight together. The few vectors at the ends of the rows take the boundary's code, and all threads
/// share those.
class WindowLoader {
public:
    explicit WindowLoader(const StencilTile& tile);

    /// Which window of the tile: the plane of a march, and the positions along the summed axes.
    struct Turn {
        Position plane;
        Positions term;
    };

    /// Starts to load a window into registers, in the threads where `isWanted` holds.
    void fetch(const Turn& turn, ir::Value isWanted);

    /// Puts the window that was last fetched into the first box. A barrier must follow.
    void deposit(const Turn& turn);

private:
    /// The positions among the samples of the vector at `index` in the window.
    Positions positionsOf(const Turn& turn, const Positions& index) const;

    /// Finds the vectors along the row that are inside the array, and those around them that may not be zero.
    void findEnds();

    /// Loads a vector an element at a time, whatever the boundaries and the layout, and stores it in its
    /// cell.
    void loadSlowly(const Turn& turn, const Positions& index) const;
    void loadEnds(const Turn& turn) const;

    const StencilTile& tile_;
    ir::Builder& builder_;
    const Stencil& stencil_;
    const Stencil::Box& box_;
    RowAccess rows_;
    Positions corner_; ///< The positions of the window's first sample.

    // Along the window's row, in vectors. Those from `needed_` up to `neededEnd_` may not be zero. Those from
    // `inside_` up to `insideEnd_` are among them, and lie wholly within the array.
    ir::Value needed_;
    ir::Value inside_;
    ir::Value insideEnd_;
    ir::Value neededEnd_;
    bool hasEnds_ = true; ///< Whether the two ranges may differ.

    std::vector<std::vector<Variable>> held_; ///< The vector of each round.
};

} // namespace gpuconv::fusion
