#pragma once

#include "fusion/plan/pass_work.hpp"
#include "fusion/plan/schedule.hpp"

#include <functional>

namespace gpuconv::fusion {

/// Visits the shapes of stencil that are worth rating for a direct sum on a grid of these extents, each with
/// a number of threads. Some may not be valid, or not fit the target.
void forEachStencilShape(const DirectSum& sum, std::span<const Extent> extents, Type type,
                         const Target& target,
                         const std::function<void(const StencilShape&, int threads)>& visit);

} // namespace gpuconv::fusion
