#pragma once

#include "files/array_reader.hpp"
#include "files/tiling.hpp"

namespace gpuconv::cli {

struct Block {
    /// Dense and row-major, in the shape `Tiling::inputBlock`.
    Values values;

    /// The NaN and infinite numbers among those of the input that no earlier block holds.
    std::int64_t nonFinite = 0;
};

/// Reads one block of a tiling. Where it reaches past the input along a cut axis, it holds the boundary.
Block readBlock(ArrayReader& reader, const Tiling& tiling, std::int64_t number, Precision precision);

} // namespace gpuconv::cli
