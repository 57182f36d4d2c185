#pragma once

#include "distributed/decomposition.hpp"
#include "distributed/rank_program.hpp"

namespace gpuconv::distributed {

/// Chooses a scheme, the same on all ranks, and works out this rank's part of it. It is a pure function.
RankProgram rankProgramOf(const Decomposition& decomposition);

} // namespace gpuconv::distributed
