#pragma once

#include "distributed/decomposition.hpp"
#include "distributed/rank_program.hpp"

namespace gpuconv::distributed {

/// The scheme in which each rank gets the whole filter, and convolves its own slab together with its *halo*:
/// the rows of other ranks that the filter reaches. This is right for any convolution without `onSpectrum`,
/// but sends little only if the filter is short along the cut.
RankProgram withHalos(const Decomposition& decomposition);

} // namespace gpuconv::distributed
