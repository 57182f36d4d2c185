#pragma once

#include "distributed/decomposition.hpp"
#include "distributed/rank_program.hpp"

#include <gpuconv/expr.hpp>

namespace gpuconv::distributed {

/// The columns of a matrix, dealt to the ranks in blocks, like cards. Each round of the deal is a *piece*.
/// With 10 columns, a width of 2 and 2 ranks, there are 3 pieces: rank 0 gets columns 0-1, 4-5 and 8-9, and
/// rank 1 gets 2-3 and 6-7.
struct Blocks {
    std::int64_t columns = 1;
    std::int64_t width = 1; ///< The columns in a block. The last block may be narrower.
    int ranks = 1;

    std::int64_t count() const { return ceilDivide(columns, width); }
    int pieces() const { return static_cast<int>(ceilDivide(count(), ranks)); }

    /// The columns that a rank gets in a piece. In the last piece it may get none.
    Interval of(int piece, int rank) const {
        const std::int64_t first = (std::int64_t{piece} * ranks + rank) * width;
        return {first, std::min(first + width, columns) - 1};
    }
};

/// Works out the messages that move a matrix, whose elements are `Cell`s, between two ways to hold it. On the
/// slab side, a rank has a range of cells in row-major order, which need not be whole rows. On the block
/// side, it has all rows of one block of columns in each piece.
///
/// A slab is stored block after block, each row-major. So every message is contiguous at both of its ends,
/// and holds only cells that the slab has.
class Transposition {
public:
    /// Where the memory of one side starts.
    struct Place {
        Room room;
        std::int64_t byteOffset = 0;
    };

    /// `cells` has each rank's slab, as a range of the cells' row-major numbers.
    Transposition(const Blocks& blocks, Slabs cells, int rank, std::int64_t cellBytes);

    /// Turns slabs of whole rows into the ranges of cells that the constructor takes.
    static Slabs cellsOfRows(const Slabs& rows, std::int64_t columns);

    /// These give the rows in which any rank has cells, and the rows in which this rank has.
    Interval rows() const { return rows_; }
    Interval ownRows() const { return ownRows_; }

    /// The offset of a cell on the slab side, in elements, of which a cell has `cellSize`. `row` counts from
    /// the first of `ownRows`.
    Expr offsetOf(const Expr& row, const Expr& column, std::int64_t cellSize) const;

    /// The offset on the slab side, in elements, of the cell with this row-major number in the whole matrix.
    Expr offsetOf(const Expr& cell, std::int64_t cellSize) const;

    /// These add the messages that move one piece from the slabs to the blocks, or back. `slab` is where that
    /// piece starts on the slab side, not where the whole slab does.
    void toBlocks(Exchange& exchange, int piece, Place slab, Place block) const;
    void toSlabs(Exchange& exchange, int piece, Place slab, Place block) const;

    /// These give the bytes of the whole slab side, of one piece of it, and of this rank's block in a piece.
    std::int64_t slabBytes() const { return blocks_.count() * pitchBytes; }
    std::int64_t pieceBytes() const { return blocks_.ranks * pitchBytes; }
    std::int64_t blockBytes(int piece) const {
        return rows_.size() * blocks_.of(piece, rank_).size() * cellBytes_;
    }

    /// The distance from one block to the next on the slab side. The owner may raise it, so that two
    /// transpositions can share memory.
    std::int64_t pitchBytes = 0;

private:
    void addMessages(std::vector<Message>& ofSlab, std::vector<Message>& ofBlock, int piece, Place slab,
                     Place block) const;

    Blocks blocks_;
    Slabs cells_;
    int rank_;
    std::int64_t cellBytes_;
    Interval rows_{0, -1};
    Interval ownRows_;
};

} // namespace gpuconv::distributed
