#pragma once

#include "backend/backend.hpp"
#include "backend/opencl/loader.hpp"

namespace gpuconv::backend::opencl {

/// Whether it is available, and has OpenCL 1.2 and a compiler.
bool isUsable(cl_device_id device);

/// The narrowest subgroup that a kernel can ask of an Intel GPU, or 0 if it cannot ask.
int leastIntelLanes(cl_device_id device);

Description describe(cl_device_id device);

} // namespace gpuconv::backend::opencl
