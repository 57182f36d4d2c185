#pragma once

#include "rows.hpp"

#include <complex>
#include <cstdint>
#include <functional>

namespace gpuconv::bench {

/// Gives one element of a dense output.
using OutputReader = std::function<std::complex<double>(std::int64_t index)>;

/// The relative RMS error of a row's output against the defining sum in long double, at 32 to 4096 random
/// places: the fewer, the longer each sum is. With 32 the figure is uncertain by about a fifth.
///
/// The places of a row with a filter are bins of its output's spectrum, and `output` is then called from many
/// threads.
double errorAgainstDirectSums(const Row& row, const OutputReader& output);

} // namespace gpuconv::bench
