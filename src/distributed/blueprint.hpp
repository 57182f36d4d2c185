#pragma once

#include "distributed/script.hpp"
#include "distributed/share.hpp"

namespace gpuconv::distributed {

/// Chooses a scheme, the same on all ranks, and works out this rank's part of it. It is a pure function.
Blueprint blueprintOf(const Share& share);

} // namespace gpuconv::distributed
