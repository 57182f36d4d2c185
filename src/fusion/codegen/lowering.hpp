#pragma once

#include "fusion/codegen/program.hpp"
#include "fusion/plan/pass_sequence.hpp"

#include <string_view>

namespace gpuconv::fusion {

/// A kernel for each pass or relay, named `name` and a number.
Program lower(const PassSequence& sequence, std::string_view name);

} // namespace gpuconv::fusion
