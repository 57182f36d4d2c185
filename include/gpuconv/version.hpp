#pragma once

#include <gpuconv/export.h>

#include <string_view>

namespace gpuconv {

/// That of the library that is running, as "1.0.0". A program keeps working with every later one.
GPUCONV_API std::string_view version();

} // namespace gpuconv
