#pragma once

#include "fusion/plan/pass_work.hpp"
#include "fusion/plan/schedule.hpp"

#include <functional>

namespace gpuconv::fusion {

/// Visits the shapes of stencil that are worth rating for a direct sum, each with a number of threads. Some
/// may not be valid, or not fit the target.
void forEachStencilShape(const PassWork& work, const Target& target,
                         const std::function<void(const StencilShape&, int threads)>& visit);

} // namespace gpuconv::fusion
