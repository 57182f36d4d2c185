#pragma once

#include "fusion/problem/problem.hpp"

/// Decides which lags of a filter are prepared, and sets `Axis::lags`. A spec's problem comes here with all
/// its taps, and with `Axis::isSymmetric` set wherever every entry has a parity.
namespace gpuconv::fusion {

/// Chooses the lags for a problem that prepares its own filter: those that reach an output. If the filter is
/// as long as the input's period, the filter becomes the periodic operand in place of the input, so that an
/// awkward length can be padded with zeros.
Problem withOwnLags(Problem problem);

/// Fits a problem to a filter that was prepared for the problem `prepared`, by taking over its lags. Throws
/// `InvalidArgument` if those cannot give this problem's outputs.
Problem withLagsOf(Problem problem, const Problem& prepared);

/// Whether the filter may be given as an arbitrary spectrum. That needs a fixed grid and a periodic filter
/// along every convolved axis.
bool takesSpectra(const Problem& problem);

} // namespace gpuconv::fusion
