#pragma once

#include "fusion/problem.hpp"
#include "fusion/schedule.hpp"
#include "fusion/speed/estimate.hpp"

#include <functional>

namespace gpuconv::fusion {

using Estimator = std::function<double(const Pass&, const Target&)>;

/// The schedule of least estimated time, or of one pass if one can do. A pure function of its arguments.
Schedule chooseSchedule(const Problem& problem, const Target& target,
                        const Estimator& estimate = estimateCycles);

} // namespace gpuconv::fusion
