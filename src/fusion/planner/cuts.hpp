#pragma once

#include "fusion/plan/pass_builder.hpp"
#include "fusion/planner/candidates.hpp"

namespace gpuconv::fusion {

/// The part of a transform that one pass takes: all that remains of some axes, and then a factor of one more.
using PassCut = std::vector<AxisPortion>;

/// The likeliest cuts for the next pass after `progress`, if the transform is to end in `passes` more passes,
/// this one included. A length with many divisors has far too many cuts to weigh them all, so only the best
/// one or two are kept for each power of two in size.
std::vector<PassCut> cutCandidates(const Grid& grid, const Progress& progress, int passes, Type type,
                                   const Target& target);

} // namespace gpuconv::fusion
