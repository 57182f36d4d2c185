#pragma once

#include "fusion/codegen/position.hpp"
#include "fusion/problem/line.hpp"

#include <functional>

/// Generates the code that takes an index on a `Line` to the elements behind it, through its boundary and its
/// period.
namespace gpuconv::fusion {

/// Where one term of a line comes from.
struct Term {
    ir::Value element;   ///< The element's index along the axis.
    ir::Value exists;    ///< Where false, the term is zero.
    ir::Value isStored;  ///< Where false, the term is the boundary's constant.
    ir::Value isOddSide; ///< Where true, the term is minus the element if the entry's parity is odd.
};

/// An index of a line as one of `Line::unspaced`.
struct UnspacedIndex {
    Line line;
    Position t;
    ir::Value exists; ///< Where false, the term is one of the zeros between the others.
};

/// Where `isFlipped` holds, a line with `flips` gives the index -t in place of t.
UnspacedIndex unspacedIndexOf(const Line& line, const Position& t, ir::Value isFlipped);

/// Finds the term of index `t` of an unspaced line, before any folding.
Term termOf(const Line& line, const Position& t);

/// Whether the line's period may fold several terms onto one place, so that they must be added up.
bool sumsTerms(const Line& line);

/// Emits `visit` for each index that the line's period folds onto `t`, in a loop if there are several. Where
/// `condition` is false, the index is a repeat of an earlier one, and must not count again.
void forEachFolded(const Line& line, const Position& t,
                   const std::function<void(const Position& index, ir::Value condition)>& visit);

} // namespace gpuconv::fusion
