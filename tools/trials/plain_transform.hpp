#pragma once

#include "trials/exact_array.hpp"

namespace gpuconv::trials {

/// A `Transform` by the textbook recursion, for programs that may not link FFTW.
void plainTransform(ExactArray& array, const std::vector<bool>& axes, int sign);

} // namespace gpuconv::trials
