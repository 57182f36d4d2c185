#pragma once

#include "support/wide.hpp"

#include <cstdint>

namespace gpuconv::fft {

/// exp(-2 pi i k / n), for k >= 0 and 0 < n < 2^60. Angles that mirror each other give parts of exactly the
/// same magnitudes, and parts that are 0, 1 or -1 are exact.
WideComplex rootOfUnity(std::int64_t k, std::int64_t n);

} // namespace gpuconv::fft
