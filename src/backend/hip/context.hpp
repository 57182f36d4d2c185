#pragma once

#include "backend/module_api/context.hpp"

namespace gpuconv::backend::hip {

/// Opens the GPU with this HIP device number. Throws `DeviceUnavailable` if there is no hiprtc.
std::shared_ptr<const module_api::Context> openContext(int device, const DeviceLimits& limits);

} // namespace gpuconv::backend::hip
