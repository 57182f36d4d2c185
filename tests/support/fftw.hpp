#pragma once

#include "trials/exact_array.hpp"

namespace gpuconv::test {

/// A `trials::Transform`.
void transformWithFftw(trials::ExactArray& array, const std::vector<bool>& axes, int sign);

} // namespace gpuconv::test
