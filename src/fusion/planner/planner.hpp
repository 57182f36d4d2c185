#pragma once

#include "fusion/plan/schedule.hpp"
#include "fusion/problem/problem.hpp"
#include "support/target.hpp"

/// The search for schedules. Every function here is a pure function of its arguments.
namespace gpuconv::fusion {

/// The schedule of least estimated time. If one pass is enough for a method, more are not tried, unless that
/// pass has a sum to loop over or a split tile, or leaves most units idle.
Schedule chooseSchedule(const CanonicalProblem& problem, const Target& target);

/// The best `count` schedules that differ in method, lengths or the cut into passes, in order of estimated
/// time. The list is empty if the problem has totals and cannot be done in one pass.
std::vector<Schedule> rivalSchedules(const CanonicalProblem& problem, const Target& target,
                                     std::size_t count);

/// Schedules near `schedule`, for the tuner to time. They have the same cut into passes, and differ in one
/// pass or in the relay. There are up to `count` for each of those, and a few with another lead or with fewer
/// resident work-groups.
std::vector<Schedule> variationsOf(const Schedule& schedule, const CanonicalProblem& problem,
                                   const Target& target, std::size_t count);

/// A schedule with the factors of `schedule`, and with the tiles, threads and relay that suit `problem`. It
/// lets a problem use a filter that was prepared for another. Throws `LimitExceeded` if the factors do not
/// fit the target.
Schedule retiled(const CanonicalProblem& problem, const Schedule& schedule, const Target& target,
                 std::initializer_list<Multiply> multiplies = {Multiply::Fused, Multiply::Blocked});

/// The factors of a convolution's several passes as one pass, with the same stored spectrum. It is empty if
/// there is only one pass, if they do not fit a plain tile, or if the problem has a sum.
std::optional<Schedule> inOnePass(const CanonicalProblem& problem, const Schedule& schedule,
                                  const Target& target);

} // namespace gpuconv::fusion
