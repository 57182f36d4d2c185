#pragma once

#include <gpuconv/device.hpp>

namespace gpuconv::test {

/// Ends the program with the line that ctest takes for a skip.
[[noreturn]] void skipEverything(const char* why);

/// `Device::open()`. If `GPUCONV_DEVICE` names one that this machine lacks, the whole run is a skip.
const Device& testDevice();

} // namespace gpuconv::test
