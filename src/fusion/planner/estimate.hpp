#pragma once

#include "fusion/plan/pass.hpp"
#include "fusion/planner/cost_model.hpp"

/// The cost model.
namespace gpuconv::fusion {

/// Instructions for each value in a stage of this radix, or in a transform of this length: enough to rank
/// them.
double roughCost(const fft::Butterfly& butterfly);
double roughCost(std::int64_t length);

/// What one work-group of a pass asks of its unit, in cycles, and the memory that is its share.
struct Demand {
    double groups = 0;
    double slowdown = 1; ///< From spills.

    double reading = 0; ///< If none of it is in the cache.
    double writing = 0;
    double issue = 0;
    double access = 0;
    double waiting = 0;

    double sourceBytes = 0;
    double sinkBytes = 0;
    double spectrumBytes = 0;
    double spectrumReaders = 1; ///< The items that take the same kernel.

    double spectrum(const CostModel& model) const;

    /// Given the cycles of its memory traffic: its time with the unit to itself, and among others.
    double alone(double memory, const CostModel& model) const;
    double pace(double memory, double resident, const CostModel& model) const;
};

Demand demandOf(const Pass& pass, const CostModel& model);

/// The part of a working set of this size that does not stay in the last-level cache.
double missesOf(double bytes, const CostModel& model);

/// The time of an access to that cache, over that of one to device memory.
double cachedPart(const CostModel& model);

/// The cycles that a pass runs for, that a launch of so many takes, and the two in one.
double runningCycles(const Demand& demand, int residentGroups, const CostModel& model);
double withLaunch(double cycles, const CostModel& model);
double estimateCycles(const Demand& demand, int residentGroups, const CostModel& model);

/// No launch that moves this much is faster.
double leastCycles(double bytes, const CostModel& model);

} // namespace gpuconv::fusion
