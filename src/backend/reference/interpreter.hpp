#pragma once

#include "backend/backend.hpp"
#include "ir/kernel.hpp"

namespace gpuconv::backend::reference {

/// Runs a kernel on the host, with arguments in `CheckedMemory`. Throws `DriverFailed` on an access that is
/// out of bounds or misaligned, a read of memory that nothing wrote, a race in shared memory or between the
/// work-groups of a relay, a barrier that some threads miss, a wait that would never end, an integer outside
/// its declared range, or an operation on a type that it does not support.
void interpret(const ir::Kernel& kernel, const Launch& launch);

} // namespace gpuconv::backend::reference
