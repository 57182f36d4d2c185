#pragma once

#include "backend/cuda/driver.hpp"

namespace gpuconv::backend::cuda {

/// Reads a GPU's name, limits and speed hints. It creates no context.
Description describe(DeviceHandle device);

} // namespace gpuconv::backend::cuda
