#pragma once

#include "spec/broadcast.hpp"

namespace gpuconv {

/// Turns the modes, boundaries, origins, windows and grids of a spec into the lines of its convolved axes.
/// Those have their counts, their strides and their parities already. Throws `InvalidArgument` or
/// `LimitExceeded`.
void setGeometry(std::vector<fusion::Axis>& axes, const Settings& settings, const Broadcast& broadcast);

/// The same convolution with input and kernel exchanged. A correlation becomes a convolution with the taps
/// reversed.
void exchangeOperands(fusion::Problem& problem);

} // namespace gpuconv
