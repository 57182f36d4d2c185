#pragma once

#include <gpuconv/export.h>

#include <string_view>

namespace gpuconv {

/// That of the library that is running, as "1.0.0". CHANGELOG.md says what each release changes.
GPUCONV_API std::string_view version();

} // namespace gpuconv
