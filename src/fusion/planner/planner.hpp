#pragma once

#include "fusion/plan/schedule.hpp"
#include "fusion/problem/problem.hpp"
#include "support/target.hpp"

/// All of these are pure functions of their arguments.
namespace gpuconv::fusion {

/// The schedule of least estimated time. A method takes one pass if one can do, unless that has a sum to loop
/// over or a halved tile.
Schedule chooseSchedule(const CanonicalProblem& problem, const Target& target);

/// The best few that differ in method, lengths or the cut into passes, in order of estimated time.
std::vector<Schedule> rivalSchedules(const CanonicalProblem& problem, const Target& target,
                                     std::size_t count);

/// Those with the same cut that differ in one pass, or in the relay: up to `count` for each.
std::vector<Schedule> variationsOf(const Schedule& schedule, const CanonicalProblem& problem,
                                   const Target& target, std::size_t count);

/// The same factors, with the tiles and threads that suit this problem.
Schedule retiled(const CanonicalProblem& problem, Schedule schedule, const Target& target);

} // namespace gpuconv::fusion
