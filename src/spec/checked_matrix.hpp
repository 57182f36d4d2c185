#pragma once

#include "spec/broadcast.hpp"

/// What a spec says of matrices and parities. Both throw `InvalidArgument` or `LimitExceeded`.
namespace gpuconv {

/// Also gives the channel axes their extents and outputs. They have their input and kernel already.
fusion::Mix checkedMix(const Settings& settings, std::vector<fusion::Axis>& axes);

/// Sets the odd entries of a convolved axis, and `isSymmetric` if every entry has a parity.
void setParities(fusion::Axis& axis, const fusion::Mix& mix, const Settings& settings,
                 const Broadcast& broadcast);

} // namespace gpuconv
