#pragma once

#include "fusion/plan/pass.hpp"

namespace gpuconv::fusion {

/// Lays a pass's tile out in at most `cells` cells of shared memory with few bank conflicts, by padding or by
/// a `Swizzle`, and finds the exchanges that stay within a subgroup. The tile must fit without padding.
void arrangeExchanges(Pass& pass, std::int64_t cells);

/// The mean number of transactions that an access to the tile in shared memory takes: 1 if there are no bank
/// conflicts. The pass must have its `cellStrides`.
double bankConflicts(const Pass& pass);

} // namespace gpuconv::fusion
