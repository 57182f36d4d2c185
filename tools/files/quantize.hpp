#pragma once

#include "files/array.hpp"

#include <cstdint>

namespace gpuconv::cli {

struct Range {
    double lowest = 0;
    double highest = 0;
};

/// What rounding to an integer encoding lost.
struct Clipping {
    std::int64_t count = 0; ///< Values outside `allowed`, NaN included.
    Range allowed;
    Range found;
};

/// Rounds and clips the values to those that the array's encoding holds; NaN becomes 0. Leaves floats alone.
Clipping quantize(Array& array);

} // namespace gpuconv::cli
