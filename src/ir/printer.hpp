#pragma once

#include "ir/kernel.hpp"
#include "ir/shader_interface.hpp"
#include "support/target.hpp"

#include <string>

namespace gpuconv::ir {

/// A kernel's source in a dialect. The text does not depend on the locale. `descriptorBytes` matters only to
/// GLSL, which reaches the arrays that do not fit in a descriptor of that size by their addresses.
std::string print(const Kernel& kernel, Dialect dialect, std::int64_t descriptorBytes = widestDescriptor);

} // namespace gpuconv::ir
