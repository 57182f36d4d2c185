#pragma once

#include "spec/broadcast.hpp"
#include "spec/checked_spec.hpp"

namespace gpuconv {

/// Turns the modes, boundaries, origins, windows and transform lengths of a spec into the lines of its
/// convolved axes. Those axes must have their operands' counts, strides and parities already. Throws
/// `InvalidArgument` or `LimitExceeded`.
void setGeometry(std::vector<fusion::Axis>& axes, const Settings& settings, const Broadcast& broadcast);

/// Makes the lines of a convolved axis, which `setGeometry` has set at the bound, follow a call's length.
void varyGeometry(fusion::Axis& axis, VariableAxis& variable, const Settings& settings,
                  const Broadcast& broadcast);

/// Swaps the input and the filter of a problem without changing its result, for `prepareInput`. A correlation
/// becomes a convolution with the taps reversed and conjugated.
void exchangeOperands(fusion::Problem& problem);

} // namespace gpuconv
