#pragma once

#include "fusion/planner/planner.hpp"

#include <gpuconv/device.hpp>
#include <gpuconv/tuning.hpp>

#include <chrono>

namespace gpuconv::tuning {

using Clock = std::chrono::steady_clock;

/// The time and the device memory that measuring may take, and the caller's function for reports of progress.
/// All problems of a plan share one budget.
struct Budget {
    Clock::time_point start;
    double seconds = 0;
    std::int64_t memoryBytes = 0;
    std::function<void(const TuningProgress&)> report;

    /// The fraction of the time that has passed; 1 or more when the time is up.
    double spent() const { return std::chrono::duration<double>(Clock::now() - start).count() / seconds; }
};

/// The fastest schedule that timing finds within the budget. It times the cost model's choice and its rivals,
/// and then variations of the fastest so far, until those bring no gain.
fusion::Schedule measureSchedule(const Device& device, const fusion::CanonicalProblem& problem,
                                 const Target& target, const Budget& budget);

} // namespace gpuconv::tuning
