#pragma once

#include "files/box.hpp"

#include <gpuconv/convolution_spec.hpp>

#include <optional>
#include <vector>

namespace gpuconv::cli {

/// How one axis of an input is cut into overlapping blocks. Each gives `step()` elements of the result.
struct Cut {
    std::int64_t length = 0;
    std::int64_t overlap = 0;

    /// How far before the input the first block starts: at most an overlap.
    std::int64_t lead = 0;

    /// What lies within an overlap of each end; the input is longer than that. Further out lie zeros.
    Boundary boundary = Boundary::Zero;

    std::int64_t step() const { return length - overlap; }
};

/// Blocks of an input, and the boxes of the result that they give. Blocks are numbered in row-major order.
struct Tiling {
    // All three have an entry for each axis.
    Shape input;
    Shape result;
    std::vector<std::optional<Cut>> cuts; ///< Empty where every block holds the whole axis.

    std::int64_t blockCount() const;

    /// The shapes of every block, and of what it gives. The last ones reach past the input and the result.
    Shape inputBlock() const;
    Shape resultBlock() const;

    /// The part of the result that a block gives.
    Box resultBox(std::int64_t block) const;
};

} // namespace gpuconv::cli
