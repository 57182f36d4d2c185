#pragma once

#include "ir/kernel.hpp"
#include "support/target.hpp"

#include <string>

namespace gpuconv::ir {

/// A kernel's source. It does not depend on the locale.
std::string print(const Kernel& kernel, Dialect dialect);

} // namespace gpuconv::ir
