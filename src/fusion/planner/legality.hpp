#pragma once

#include "fusion/plan/schedule.hpp"
#include "fusion/problem/problem.hpp"
#include "support/target.hpp"

namespace gpuconv::fusion {

/// Whether a schedule's method and transform lengths solve the problem, whatever its passes.
bool hasLegalLengths(const Schedule& schedule, const CanonicalProblem& problem, const Target& target);

/// Whether a schedule solves the problem within the target's limits. It is for schedules that the planner has
/// not just made, such as those of a tuning file, so it is safe whatever numbers the schedule holds.
bool isLegal(const Schedule& schedule, const CanonicalProblem& problem, const Target& target);

} // namespace gpuconv::fusion
