#pragma once

#include "observation.hpp"

#include <array>

namespace gpuconv::cost_fit {

/// The constants as a list, in the order of their declarations.
using ConstantList = std::array<double, sizeof(fusion::CostConstants) / sizeof(double)>;

/// The constants that predict the measurements best, by least squares on the logarithms of the times
/// (Levenberg-Marquardt). It starts from the library's constants, and is drawn weakly towards them, so that
/// one which the data says nothing about keeps its value.
fusion::CostConstants fitConstants(std::span<const Contest> contests, int iterations);

} // namespace gpuconv::cost_fit
