#pragma once

#include "backend/backend.hpp"
#include "backend/opencl/loader.hpp"

#include <memory>

namespace gpuconv::backend::opencl {

/// Makes a context and an in-order queue for the device.
std::unique_ptr<Device> openDevice(cl_device_id device);

} // namespace gpuconv::backend::opencl
