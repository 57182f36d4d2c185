#pragma once

#include "spec/broadcast.hpp"

/// Checks what a spec says of matrices and parities. Both functions throw `InvalidArgument` or
/// `LimitExceeded`.
namespace gpuconv {

/// Gives the form, the size and the absent entries of the spec's matrix, or a default `Mix` if it has none.
/// It also sets the extents and the output's count on the two channel axes, whose input and filter lines must
/// be set already.
fusion::Mix checkedMix(const Settings& settings, std::vector<fusion::Axis>& axes);

/// Sets the odd entries of a convolved axis, and `isSymmetric` if every entry has a parity.
void setParities(fusion::Axis& axis, const fusion::Mix& mix, const Settings& settings,
                 const Broadcast& broadcast);

} // namespace gpuconv
