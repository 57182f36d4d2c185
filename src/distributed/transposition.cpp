#include "distributed/transposition.hpp"

namespace gpuconv::distributed {
namespace {

Interval rowsOf(Interval cells, std::int64_t columns) {
    return cells.isEmpty() ? Interval{0, -1} : Interval{cells.low / columns, cells.high / columns};
}

} // namespace

Transposition::Transposition(const Blocks& blocks, Slabs cells, int rank, std::int64_t cellBytes)
    : blocks_(blocks), cells_(std::move(cells)), rank_(rank), cellBytes_(cellBytes),
      ownRows_(rowsOf(cells_[rank], blocks.columns)) {
    for (const Interval slab : cells_) {
        rows_ = hull(rows_, rowsOf(slab, blocks.columns));
    }
    pitchBytes = ownRows_.size() * blocks.width * cellBytes;
}

Slabs Transposition::cellsOfRows(const Slabs& rows, std::int64_t columns) {
    Slabs cells(rows.size());
    std::ranges::transform(rows, cells.begin(), [&](Interval slab) {
        return Interval{slab.low * columns, (slab.high + 1) * columns - 1};
    });
    return cells;
}

Expr Transposition::offsetOf(const Expr& row, const Expr& column, std::int64_t cellSize) const {
    const std::int64_t last = blocks_.count() - 1;
    const std::int64_t lastWidth = blocks_.columns - last * blocks_.width;
    const Expr block = quotient(column, blocks_.width);
    const Expr rowStart = lastWidth == blocks_.width
                              ? row * lastWidth
                              : select(block < last, row * blocks_.width, row * lastWidth);
    return block * (pitchBytes / (cellBytes_ / cellSize)) + (rowStart + column % blocks_.width) * cellSize;
}

Expr Transposition::offsetOf(const Expr& cell, std::int64_t cellSize) const {
    return offsetOf(quotient(cell, blocks_.columns) - ownRows_.low, cell % blocks_.columns, cellSize);
}

void Transposition::addMessages(std::vector<Message>& ofSlab, std::vector<Message>& ofBlock, int piece,
                                Place slab, Place block) const {
    // Adds one message, for those of a slab's `cells` that lie in `columns`. The memory at `place` holds
    // those columns row-major, from `firstRow` on.
    const auto add = [&](std::vector<Message>& messages, int peer, Interval cells, Interval columns,
                         std::int64_t firstRow, Place place) {
        if (cells.isEmpty() || columns.isEmpty()) {
            return;
        }
        const auto bytesBefore = [&](std::int64_t cell) {
            const std::int64_t inRow =
                std::clamp<std::int64_t>(cell % blocks_.columns - columns.low, 0, columns.size());
            return ((cell / blocks_.columns - firstRow) * columns.size() + inRow) * cellBytes_;
        };
        if (const std::int64_t bytes = bytesBefore(cells.high + 1) - bytesBefore(cells.low); bytes > 0) {
            messages.push_back({peer, place.room, place.byteOffset + bytesBefore(cells.low), bytes});
        }
    };
    for (int peer = 0; peer < blocks_.ranks; ++peer) {
        add(ofSlab, peer, cells_[rank_], blocks_.of(piece, peer), ownRows_.low,
            {slab.room, slab.byteOffset + peer * pitchBytes});
        add(ofBlock, peer, cells_[peer], blocks_.of(piece, rank_), rows_.low, block);
    }
}

void Transposition::toBlocks(Exchange& exchange, int piece, Place slab, Place block) const {
    addMessages(exchange.sends, exchange.receives, piece, slab, block);
}

void Transposition::toSlabs(Exchange& exchange, int piece, Place slab, Place block) const {
    addMessages(exchange.receives, exchange.sends, piece, slab, block);
}

} // namespace gpuconv::distributed
