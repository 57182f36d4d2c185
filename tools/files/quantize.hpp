#pragma once

#include "files/array.hpp"

#include <cstdint>
#include <limits>

namespace gpuconv::cli {

struct Range {
    double lowest = 0;
    double highest = 0;
};

/// What rounding to an integer encoding lost.
struct Clipping {
    std::int64_t count = 0; ///< Values outside `allowed`, NaN included.
    Range allowed;
    Range found{std::numeric_limits<double>::infinity(), -std::numeric_limits<double>::infinity()};
};

/// Rounds and clips the values to those that the array's encoding holds; NaN becomes 0. Leaves floats alone.
/// What is lost adds to `clipping`.
void quantize(Values& values, const ArrayInfo& info, Clipping& clipping);

} // namespace gpuconv::cli
