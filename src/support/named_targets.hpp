#pragma once

#include "support/target.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace gpuconv {

/// The names of the kinds of device that can be planned for without having one, such as "sm_90".
std::vector<std::string> targetNames();

/// The target that has one of the `targetNames`. Throws `InvalidArgument` for any other name.
Target namedTarget(std::string_view name);

} // namespace gpuconv
