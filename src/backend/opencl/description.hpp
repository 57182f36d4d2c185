#pragma once

#include "backend/backend.hpp"
#include "backend/opencl/loader.hpp"

namespace gpuconv::backend::opencl {

/// Whether it is available, and has OpenCL 1.2 and a compiler.
bool isUsable(cl_device_id device);

Description describe(cl_device_id device);

} // namespace gpuconv::backend::opencl
