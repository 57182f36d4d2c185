#pragma once

#include "fusion/codegen/position.hpp"
#include "fusion/problem/line.hpp"

#include <functional>

/// The code that takes an index of a `Line` to its elements.
namespace gpuconv::fusion {

struct Term {
    ir::Value element;
    ir::Value exists;    ///< Else it is zero.
    ir::Value isStored;  ///< Else it is the constant.
    ir::Value isOddSide; ///< It changes sign in an odd entry.
};

/// The term of index t, before any folding. Where `isFlipped`, a line that flips gives that of -t.
Term termOf(const Line& line, const Position& t, ir::Value isFlipped);

/// Whether folding adds up several terms.
bool sumsTerms(const Line& line);

/// Visits the indices that fold onto t, in a loop if there are several. Those that fail their condition are
/// repeats.
void forEachFolded(const Line& line, const Position& t,
                   const std::function<void(const Position& index, ir::Value condition)>& visit);

} // namespace gpuconv::fusion
