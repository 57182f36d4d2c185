#pragma once

#include "support/target.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace gpuconv {

/// Kinds of device that can be planned for in their absence.
std::vector<std::string> targetNames();
Target namedTarget(std::string_view name);

} // namespace gpuconv
