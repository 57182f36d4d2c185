#pragma once

#include "trials/exact_array.hpp"

namespace gpuconv::trials {

/// An array of this `shape`, with `y[i] = sum_j b[j] * a[i + start - j]` along the convolved axes, where `a`
/// is zero outside. The other axes broadcast, and are summed over where the result has an extent of 1.
///
/// Small problems are summed directly; large ones go through `transform`.
ExactArray exactSum(const ExactArray& a, const ExactArray& b, const std::vector<bool>& convolved,
                    const Index& start, const Shape& shape, Transform transform);

} // namespace gpuconv::trials
