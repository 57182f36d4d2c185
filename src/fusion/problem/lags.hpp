#pragma once

#include "fusion/problem/problem.hpp"

/// Which lags of a kernel are prepared. A spec's problem comes here with all of them, and with `isSymmetric`
/// where every entry has a parity.
namespace gpuconv::fusion {

/// Keeps the lags that reach an output. A kernel as long as the input's period takes that period over, so
/// that an awkward length can be padded with zeros.
Problem withOwnLags(Problem problem);

/// Takes the lags of another problem with the same kernel. Throws `InvalidArgument` if they do not serve.
Problem withLagsOf(Problem problem, const Problem& prepared);

/// Whether any spectrum on the fixed grid can stand for the prepared kernel.
bool takesSpectra(const Problem& problem);

} // namespace gpuconv::fusion
