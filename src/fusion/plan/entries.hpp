#pragma once

#include "fusion/problem/problem.hpp"
#include "ir/arithmetic.hpp"

namespace gpuconv::fusion {

/// One entry of a matrix, as values of the kernel that is being generated.
struct Entry {
    /// Where the entry's taps lie along the row and column axes. A symmetric or Hermitian matrix stores its
    /// triangle as one column.
    ir::Value row;
    ir::Value column;
    ir::Value number;    ///< As `Mix` numbers the entries.
    ir::Value isFlipped; ///< The stored entry is the conjugate of this one, with the lags reversed.
    ir::Value isPresent;
};

/// Builds the IR that looks up the entries of a matrix. All of it folds away where row and column are
/// constants.
struct Entries {
    Mix mix;
    int rowAxis = -1; ///< The axes of the grid that count rows and columns; -1 if there are no channels.
    int columnAxis = -1;
    std::vector<std::vector<int>> odd; ///< For each axis of the grid, the entries that are odd along it.

    Entry at(ir::Value row, ir::Value column) const;

    ir::Value isPresent(ir::Value number) const;

    /// An entry's place among those that are present, which is its place in the stored spectrum.
    ir::Value rankOf(ir::Value number) const;

    ir::Value isOdd(ir::Value number, int axis) const;
};

} // namespace gpuconv::fusion
