#pragma once

#include "distributed/decomposition.hpp"
#include "distributed/rank_program.hpp"

namespace gpuconv::distributed {

/// The length of the transform along an axis that is dealt out.
std::int64_t lengthAlong(const fusion::Problem& problem, int axis);

/// The scheme with all-to-alls. Each rank transforms its slab along the axis `dealt`, whose bins are then
/// dealt out to the ranks. For its bins, a rank solves the whole problem along the remaining axes, so the
/// padding of those never travels. The results go back the same way, and are transformed back.
///
/// With no axis to deal out, `FourStep` folds the cut into two axes.
RankProgram withTransposes(const Decomposition& decomposition, std::optional<int> dealt);

} // namespace gpuconv::distributed
