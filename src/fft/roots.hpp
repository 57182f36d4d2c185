#pragma once

#include "support/wide.hpp"

#include <cstdint>

namespace gpuconv::fft {

/// exp(-2 pi i k / n), for k >= 0 and 0 < n < 2^60. Symmetric angles give the same digits, and 0 and 1 are
/// exact.
WideComplex rootOfUnity(std::int64_t k, std::int64_t n);

} // namespace gpuconv::fft
