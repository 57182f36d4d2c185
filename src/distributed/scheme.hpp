#pragma once

#include "distributed/decomposition.hpp"
#include "distributed/rank_program.hpp"

namespace gpuconv::distributed {

/// Chooses between halos and transposes, in the same way on all ranks, and works out this rank's program. It
/// is a pure function.
RankProgram rankProgramOf(const Decomposition& decomposition);

} // namespace gpuconv::distributed
