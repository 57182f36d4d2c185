#pragma once

#include "fusion/codegen/stencil/stencil_tile.hpp"

namespace gpuconv::fusion {

/// Generates the first pass of a kernel's gradient. See gradient_passes.hpp. `first` is the first of all
/// tiles that go into the work-group's sums.
void lowerGradient(const StencilTile& first);

} // namespace gpuconv::fusion
