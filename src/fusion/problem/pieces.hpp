#pragma once

#include "fusion/problem/problem.hpp"
#include "fusion/problem/stretch.hpp"

#include <optional>

/// A problem too large for a device is cut into equal pieces, along batch axes or into overlap-save segments.
/// A piece is a problem of dense arrays, with the axes of the whole.
namespace gpuconv::fusion {

/// Whether it is a plain convolution, whose arrays the host can gather.
bool canGoInPieces(const Problem& problem);

/// The piece that is all of a problem.
Problem densePiece(Problem whole);

struct Bisection {
    Problem half;
    bool isCheap; ///< The halves together do little more work than the piece.
};

/// The cut that wastes least; none if no cut would make the transform much smaller.
std::optional<Bisection> bisect(const Problem& piece);

std::int64_t countPieces(const Problem& whole, const Problem& piece);

/// Where the elements of one of a piece's arrays come from along an axis, for the piece whose outputs start
/// at `first`. The terms of the stretches count the piece's elements. The rest of a piece's input is zero.
std::vector<Stretch> stretchesOf(const Axis& whole, const Axis& piece, Array array, std::int64_t first);

} // namespace gpuconv::fusion
