#pragma once

#include "fft/butterfly.hpp"
#include "fusion/array_view.hpp"
#include "fusion/problem.hpp"

#include <vector>

namespace gpuconv::fusion {

/// The shortest transform that leaves the kept window unaliased. A periodic axis may also take its own
/// length.
std::int64_t shortestPaddedLength(const Axis& axis);

/// The grid that a problem is transformed on, and where its arrays lie on it.
struct Grid {
    /// `transformLengths` has an entry for each axis, which is 1 for a batch.
    Grid(const Problem& problem, std::vector<std::int64_t> transformLengths);

    std::vector<std::int64_t> lengths;

    /// The first butterfly of all runs along this axis, and is of this kind.
    int firstAxis = 0;
    fft::Butterfly::Kind firstKind = fft::Butterfly::Kind::Complex;

    ArrayView input;
    ArrayView kernel;
    ArrayView output;
};

} // namespace gpuconv::fusion
