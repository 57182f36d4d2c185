#pragma once

#include "rows.hpp"
#include "small_rows.hpp"

namespace gpuconv::bench {

inline constexpr std::uint64_t defaultSeed = 1;

/// 200 problems with the ids 1 to 200, the same on every platform. The rank is 1, 2 or 3, and the input's
/// size is log-uniform from 1 MiB to 1 GiB. Half are complex, a fifth double, a third open, a quarter have a
/// batch of one, and half have an axis with a prime factor above 13.
std::vector<Row> randomRows(std::uint64_t seed = defaultSeed);

/// Circular c32 and r32 rows of 2^10 to 2^30 points, whose ids are those exponents. The input is 1 GiB, or
/// one item if that is larger.
std::vector<Row> lengthRows();

/// 30 problems of about 2^26 samples with small kernels, in the types and layouts of pictures and volumes.
/// Their ids start at 1001.
std::vector<SmallRow> randomSmallRows(std::uint64_t seed);

} // namespace gpuconv::bench
