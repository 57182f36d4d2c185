#pragma once

#include <gpuconv/device.hpp>

namespace gpuconv {

/// Opens a device for one of several processes that share a node; `turn` is its number among them, from 0.
/// The processes take the usable devices of the best back end and kind round-robin, and each moves on to the
/// next device if its own is busy. No other device is opened. If all are busy it throws `DeviceUnavailable`,
/// so that no process ends up on a slower kind of device than the rest.
GPUCONV_API Device deviceInTurn(int turn);

} // namespace gpuconv
