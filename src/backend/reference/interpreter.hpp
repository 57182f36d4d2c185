#pragma once

#include "backend/backend.hpp"
#include "ir/kernel.hpp"

namespace gpuconv::backend::reference {

/// Runs a kernel on `CheckedMemory`. Throws on an access out of bounds or misaligned, a read of memory that
/// nothing wrote, a race in shared memory, or a barrier that some threads miss.
void interpret(const ir::Kernel& kernel, const Launch& launch);

} // namespace gpuconv::backend::reference
