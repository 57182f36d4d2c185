#pragma once

#include "fusion/plan/pass_builder.hpp"
#include "fusion/planner/candidates.hpp"

namespace gpuconv::fusion {

/// What one pass takes: some whole axes, and then part of one.
using PassCut = std::vector<Segment>;

/// The likeliest ways for the next pass to go on, if the transform is to end after `passes` more. A length
/// with many divisors has far too many to weigh them all.
std::vector<PassCut> cutCandidates(const Grid& grid, const Progress& progress, int passes, Type type,
                                   const Target& target);

} // namespace gpuconv::fusion
