#pragma once

#include "commands/problem_options.hpp"
#include "files/array.hpp"

#include <gpuconv/convolution_spec.hpp>

#include <optional>
#include <vector>

namespace gpuconv::cli {

/// An input and a kernel as the library takes them. No data move.
struct Pairing {
    Shape input;
    Shape kernel;
    std::vector<int> axes;    ///< Empty for all of the kernel's.
    bool hasChannels = false; ///< The result's last axis counts channels or colours.

    /// Those of the kernel, if it is a matrix that mixes the last axis.
    std::optional<Strides> matrixStrides = {};
};

/// The number of axes that a kernel may lie along by default. Those of a hyperstack are depth, rows and
/// columns.
int spaceRankOf(const ArrayInfo& array);

/// A single row or column of text is a list of numbers, unless it stands for a matrix, or is a column that
/// can run down the columns of the other array.
void readListsAsMeant(ArrayInfo& input, ArrayInfo& kernel, const ProblemOptions& problem);

/// Lines up time with time, rows with rows and channels with channels. Two plain arrays stay as they are.
/// `axes` and `matrix` are the user's, if any. Without `axes`, a hyperstack must have an axis of depth.
Pairing pair(const ArrayInfo& input, const ArrayInfo& kernel, const std::vector<int>& axes,
             std::optional<Matrix> matrix);

} // namespace gpuconv::cli
