#pragma once

#include "rows.hpp"

#include <vector>

/// The operations that rows add to a convolution: as a plan takes them, and as the checks compute them.
namespace gpuconv::bench {

/// The names of their arrays.
inline constexpr const char* gateName = "gate";
inline constexpr const char* windowName = "window";

void addOperations(const Row& row, ConvolutionSpec& spec);

/// The window on load, along the last axis.
std::vector<double> windowOf(const Row& row);

/// The filter in the spectrum at a bin, times the scale on store.
long double responseAt(const Row& row, const Shape& bin);

} // namespace gpuconv::bench
