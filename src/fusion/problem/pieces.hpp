#pragma once

#include "fusion/problem/problem.hpp"
#include "fusion/problem/stretch.hpp"

#include <optional>

/// A problem too large for a device is cut into equal pieces, along batch axes or into overlap-save segments.
/// A piece is a problem of dense arrays, with the axes of the whole.
namespace gpuconv::fusion {

/// Whether a problem can be cut into pieces: it must be a convolution with no operations, whose arrays the
/// host can gather.
bool canGoInPieces(const Problem& problem);

/// The whole problem as a single piece: dense, out of place, and with a fixed batch.
Problem densePiece(Problem whole);

/// The result of cutting a piece in two along one axis.
struct Bisection {
    Problem half;
    bool isCheap; ///< The halves together do little more work than the piece.
};

/// Cuts a piece in two along the axis where that wastes the least work. Gives none if no cut would make the
/// transform much smaller.
std::optional<Bisection> bisect(const Problem& piece);

std::int64_t countPieces(const Problem& whole, const Problem& piece);

/// Says which elements of the whole array fill one of a piece's arrays along an axis, for the piece whose
/// outputs start at element `first`. In each stretch, `terms` are elements of the piece, and `element` is one
/// of the whole. What no stretch covers of a piece's input is zero.
std::vector<Stretch> stretchesOf(const Axis& whole, const Axis& piece, Array array, std::int64_t first);

} // namespace gpuconv::fusion
