#pragma once

#include "fusion/planner/planner.hpp"

#include <gpuconv/device.hpp>
#include <gpuconv/tuning.hpp>

#include <chrono>

namespace gpuconv::tuning {

using Clock = std::chrono::steady_clock;

struct Budget {
    Clock::time_point start;
    double seconds = 0;
    std::int64_t memoryBytes = 0;
    std::function<void(const TuningProgress&)> report;

    /// The part of the time that has passed; 1 or more when it is up.
    double spent() const { return std::chrono::duration<double>(Clock::now() - start).count() / seconds; }
};

/// The fastest schedule that it finds within the budget. It times the rivals of the estimate, and then
/// variations of the fastest so far, until those bring nothing.
fusion::Schedule measureSchedule(const Device& device, const fusion::CanonicalProblem& problem,
                                 const Target& target, const Budget& budget);

} // namespace gpuconv::tuning
