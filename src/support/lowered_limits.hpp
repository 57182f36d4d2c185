#pragma once

#include <gpuconv/device.hpp>

#include <string_view>

namespace gpuconv {

/// Lowers limits as a text such as "shared=16384,threads=64" says. `origin` names the text in errors.
DeviceLimits lowered(DeviceLimits limits, std::string_view text, std::string_view origin);

/// Lowers limits as the environment variable `GPUCONV_LIMITS` says, in the notation of `lowered`.
DeviceLimits loweredByEnvironment(const DeviceLimits& limits);

} // namespace gpuconv
