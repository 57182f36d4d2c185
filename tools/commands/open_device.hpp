#pragma once

#include <gpuconv/device.hpp>

#include <string_view>

namespace gpuconv::cli {

/// The device of that name, or the default one if the name is empty.
Device openDevice(std::string_view name);

} // namespace gpuconv::cli
