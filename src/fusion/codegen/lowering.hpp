#pragma once

#include "fusion/codegen/launch.hpp"
#include "fusion/plan/pass.hpp"

#include <span>
#include <string_view>

namespace gpuconv::fusion {

/// A kernel for each pass or relay, named `name` and a number.
Program lower(std::span<const Pass> passes, std::string_view name);

} // namespace gpuconv::fusion
