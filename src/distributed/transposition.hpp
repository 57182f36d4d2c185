#pragma once

#include "distributed/decomposition.hpp"
#include "distributed/rank_program.hpp"

#include <gpuconv/expr.hpp>

namespace gpuconv::distributed {

/// The columns of a matrix, dealt to the ranks in blocks. Each round of the deal is a piece.
struct Blocks {
    std::int64_t columns = 1;
    std::int64_t width = 1; ///< The last block may be narrower.
    int ranks = 1;

    std::int64_t count() const { return ceilDivide(columns, width); }
    int pieces() const { return static_cast<int>(ceilDivide(count(), ranks)); }

    /// It may be empty.
    Interval of(int piece, int rank) const {
        const std::int64_t first = (std::int64_t{piece} * ranks + rank) * width;
        return {first, std::min(first + width, columns) - 1};
    }
};

/// Moves the cells of a matrix between two ways to hold it. On one side a rank has a slab: a range of cells
/// in row-major order, which need not be whole rows. On the other it has a block, with all rows.
///
/// A slab is kept block after block, each row-major. So every message is contiguous at both of its ends, and
/// holds only cells that are there.
class Transposition {
public:
    /// Where one side starts.
    struct Place {
        Room room;
        std::int64_t byteOffset = 0;
    };

    Transposition(const Blocks& blocks, Slabs cells, int rank, std::int64_t cellBytes);

    /// For slabs of whole rows.
    static Slabs cellsOfRows(const Slabs& rows, std::int64_t columns);

    /// Those that any rank has cells in, and those that this one has.
    Interval rows() const { return rows_; }
    Interval ownRows() const { return ownRows_; }

    /// Of a cell in the slab, in elements. Its row counts from the first of `ownRows`.
    Expr offsetOf(const Expr& row, const Expr& column, std::int64_t cellSize) const;

    /// The same for a cell of the whole matrix, by its number.
    Expr offsetOf(const Expr& cell, std::int64_t cellSize) const;

    /// The slab side's place is that of the piece.
    void toBlocks(Exchange& exchange, int piece, Place slab, Place block) const;
    void toSlabs(Exchange& exchange, int piece, Place slab, Place block) const;

    std::int64_t slabBytes() const { return blocks_.count() * pitchBytes; }
    std::int64_t pieceBytes() const { return blocks_.ranks * pitchBytes; }
    std::int64_t blockBytes(int piece) const {
        return rows_.size() * blocks_.of(piece, rank_).size() * cellBytes_;
    }

    /// From one block of the slab to the next. It may be raised.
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
