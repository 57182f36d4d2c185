#pragma once

#include "fusion/plan/pass.hpp"

namespace gpuconv::fusion {

/// Shares a pass out among work-groups, and sets the order in which they and their threads take it. A tile
/// grows first along the digits that are nearest to contiguous.
void tile(Pass& pass, const Tiling& tiling);

} // namespace gpuconv::fusion
