#pragma once

#include "fusion/problem.hpp"
#include "fusion/schedule.hpp"
#include "fusion/speed/estimate.hpp"

#include <functional>

namespace gpuconv::fusion {

using Estimator = std::function<double(const Pass&, const Target&)>;

/// The schedule of least estimated time. A method takes one pass if one can do, unless that has a sum to loop
/// over. A pure function of its arguments.
Schedule chooseSchedule(const Problem& problem, const Target& target,
                        const Estimator& estimate = estimateCycles);

/// The same factors, with the tiles and threads that suit this problem.
Schedule retiled(const Problem& problem, Schedule schedule, const Target& target);

} // namespace gpuconv::fusion
