#pragma once

#include <gpuconv/device.hpp>

namespace gpuconv {

/// The device for one of the processes that share a node, numbered from 0. They take the usable devices of
/// the best back end and kind in turn, and each moves on to the next if its own is busy. No other device is
/// opened. If all are busy it throws `DeviceUnavailable`, so that no process ends up on a slower kind than
/// the rest.
GPUCONV_API Device deviceInTurn(int turn);

} // namespace gpuconv
