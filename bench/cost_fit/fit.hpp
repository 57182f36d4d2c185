#pragma once

#include "observation.hpp"

#include <array>

namespace gpuconv::cost_fit {

/// The constants as a list, in the order of their declarations.
using ConstantList = std::array<double, sizeof(fusion::CostConstants) / sizeof(double)>;

/// A run of constants in that list.
struct ConstantRange {
    std::ptrdiff_t first;
    std::ptrdiff_t count;
};

inline constexpr ConstantRange stencilConstants{0, sizeof(fusion::StencilCosts) / sizeof(double)};
inline constexpr ConstantRange transformConstants{stencilConstants.count,
                                                  ConstantList().size() - stencilConstants.count};

/// The constants that predict the measurements best, by least squares on the logarithms of the times
/// (Levenberg-Marquardt). It starts from the library's constants, and is drawn weakly towards them, so that
/// one which the data says nothing about keeps its value. Only those in `range` change.
fusion::CostConstants fitConstants(std::span<const Contest> contests, ConstantRange range, int iterations);

} // namespace gpuconv::cost_fit
