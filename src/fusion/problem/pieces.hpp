#pragma once

#include "fusion/problem/problem.hpp"

#include <optional>

/// A problem too large for a device is cut into equal pieces, along batch axes or into overlap-save segments.
/// A piece is a problem of dense arrays, with the axes of the whole.
namespace gpuconv::fusion {

/// Whether it is a plain convolution, whose arrays the host can gather.
bool canCut(const Problem& problem);

/// The piece that is all of a problem.
Problem densePiece(Problem whole);

struct Cut {
    Problem half;
    bool isCheap; ///< The halves together do little more work than the piece.
};

/// The cut that wastes least; none if no cut would make the transform much smaller.
std::optional<Cut> cutInHalf(const Problem& piece);

std::int64_t countPieces(const Problem& whole, const Problem& piece);

/// Consecutive elements along an axis that a piece has in common with the whole array.
struct Overlap {
    std::int64_t inPiece = 0;
    std::int64_t inWhole = 0;
    std::int64_t count = 0;
    bool isConstant = false; ///< They are the boundary's constant instead.

    bool operator==(const Overlap&) const = default;
};

/// Those of one array, for the piece whose outputs start at `first`. The rest of a piece's input is zero.
std::vector<Overlap> overlapsOf(const Axis& whole, const Axis& piece, Array array, std::int64_t first);

} // namespace gpuconv::fusion
