#pragma once

#include "backend/backend.hpp"
#include "backend/cuda/driver.hpp"

#include <memory>

namespace gpuconv::backend::cuda {

/// Works in the GPU's primary context, on the legacy default stream. Throws `DeviceUnavailable` if there is
/// no NVRTC that compiles for it.
std::unique_ptr<Device> openDevice(DeviceHandle device);

} // namespace gpuconv::backend::cuda
