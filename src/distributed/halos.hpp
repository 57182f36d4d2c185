#pragma once

#include "distributed/decomposition.hpp"
#include "distributed/rank_program.hpp"

namespace gpuconv::distributed {

/// Each rank gets the whole kernel, and convolves its own slab with the rows of others that the kernel
/// reaches. This is right for any convolution without `onSpectrum`, but thrifty only for a short kernel.
RankProgram withHalos(const Decomposition& decomposition);

} // namespace gpuconv::distributed
