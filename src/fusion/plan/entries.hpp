#pragma once

#include "fusion/problem/problem.hpp"
#include "ir/arithmetic.hpp"

namespace gpuconv::fusion {

/// An entry of a matrix, in a kernel under construction.
struct Entry {
    ir::Value row; ///< Where it is kept. A triangle is one column.
    ir::Value column;
    ir::Value number;
    ir::Value isFlipped; ///< What is kept is its conjugate, with the lags reversed.
    ir::Value isPresent;
};

/// What kernels need to know of a matrix. All of it folds away where row and column are constants.
struct Entries {
    Mix mix;
    int rowAxis = -1; ///< Of the grid.
    int columnAxis = -1;
    std::vector<std::vector<int>> odd; ///< For each axis of the grid, the entries that are odd along it.

    Entry at(ir::Value row, ir::Value column) const;

    ir::Value isPresent(ir::Value number) const;

    /// Its place among the entries that are present.
    ir::Value rankOf(ir::Value number) const;

    ir::Value isOdd(ir::Value number, int axis) const;
};

} // namespace gpuconv::fusion
