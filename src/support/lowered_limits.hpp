#pragma once

#include <gpuconv/device.hpp>

#include <string_view>

namespace gpuconv {

/// Lowers limits as a text such as "shared=16384,threads=64" says. `origin` names the text in errors.
DeviceLimits lowered(DeviceLimits limits, std::string_view text, std::string_view origin);

/// The same, by `GPUCONV_LIMITS`.
DeviceLimits loweredByEnvironment(const DeviceLimits& limits);

} // namespace gpuconv
