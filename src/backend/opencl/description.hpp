#pragma once

#include "backend/backend.hpp"
#include "backend/opencl/loader.hpp"

namespace gpuconv::backend::opencl {

/// Whether the device is available, supports OpenCL 1.2 or later, and has a compiler.
bool isUsable(cl_device_id device);

/// The smallest subgroup size that a kernel can require on an Intel GPU, or 0 on a device where a kernel
/// cannot require one.
int leastIntelLanes(cl_device_id device);

/// Reads a device's name, limits and speed hints.
Description describe(cl_device_id device);

} // namespace gpuconv::backend::opencl
