#pragma once

#include "backend/cuda/driver.hpp"

namespace gpuconv::backend::cuda {

Description describe(DeviceHandle device);

} // namespace gpuconv::backend::cuda
