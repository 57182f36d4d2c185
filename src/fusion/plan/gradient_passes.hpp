#pragma once

#include "fusion/plan/direct_passes.hpp"
#include "fusion/problem/temporaries.hpp"

namespace gpuconv::fusion {

/// The direct sum of a kernel's gradient has few outputs, each of very many terms. So it takes two passes.
/// The first is a stencil over the *terms*, whose threads keep a sum for each tap. A work-group takes a
/// *chunk* of many tiles, and writes its partial sums to the workspace. The second pass adds those up.

/// The first pass, before it has a sink or a mapping. `whole` is the work of the sum as one pass. In the
/// result's `DirectSum`, outputs and terms have changed places, and `taps` is the gradient of the
/// convolution's output.
PassWork termsOfGradient(const PassWork& whole, const Problem& problem);

/// The stencil of that pass, with room for the threads' sums. It gives nothing if the shape is not valid for
/// it.
std::optional<Stencil> stencilOfGradient(const PassWork& terms, const StencilShape& shape, int threads);

/// The extents that a stencil of that pass may tile: those of the axes that are added up, and 1 along the
/// others.
std::vector<Extent> reducedExtentsOf(const PassWork& terms);

/// Both passes, as `schedule` says. It must have a stencil, and be legal.
std::vector<Pass> gradientPasses(PassWork whole, const Problem& problem, const Schedule& schedule,
                                 const Target& target, Temporaries& temporaries, std::int64_t sliceItems);

} // namespace gpuconv::fusion
