#pragma once

#include "ir/kernel.hpp"
#include "ir/shader_interface.hpp"
#include "support/target.hpp"

#include <string>

namespace gpuconv::ir {

/// A kernel's source. It does not depend on the locale. GLSL reaches the arrays that are longer than
/// `descriptorBytes` by their addresses.
std::string print(const Kernel& kernel, Dialect dialect, std::int64_t descriptorBytes = widestDescriptor);

} // namespace gpuconv::ir
