#pragma once

#include "fusion/plan/pass.hpp"
#include "fusion/planner/cost_model.hpp"

/// The cost model, which estimates the time of a pass in cycles of the device's clock.
namespace gpuconv::fusion {

/// Roughly the instructions for each value, in a stage of this butterfly or in a transform of this length.
/// The figures are only good enough to rank radices or lengths.
double roughCost(const fft::Butterfly& butterfly);
double roughCost(std::int64_t length);

/// The part of a stage's `roughCost` that is for its exchange.
inline constexpr double roughExchangeCost = 14;

/// What one work-group of a pass asks of each resource of its unit, and the bytes that it moves.
struct Demand {
    double groups = 0;   ///< The number of work-groups in the pass.
    double slowdown = 1; ///< A factor on the time, such as for spilled registers.

    double reading = 0; ///< Cycles to read the source from device memory, if none of it is in the cache.
    double writing = 0; ///< Cycles to write the sink to device memory.
    double issue = 0;   ///< Cycles of the warp schedulers.
    double access = 0;  ///< Cycles of the load and store unit.
    double waiting = 0; ///< Cycles of latency, which other resident work-groups can hide.

    double sourceBytes = 0;
    double sinkBytes = 0;
    double spectrumBytes = 0;   ///< The size of the filter's spectrum, divided by `groups`.
    double spectrumReaders = 1; ///< How many items of the batch take the same filter.
    double filters = 1;         ///< How many filters the spectrum has along the batch.

    /// The cycles to read `spectrumBytes` from device memory.
    double spectrum(const CostModel& model) const;

    /// The work-group's cycles if it has the unit to itself. `memory` is the cycles of its memory traffic.
    double alone(double memory, const CostModel& model) const;

    /// The cycles that a unit spends on each work-group when it runs `resident` of them at once.
    double pace(double memory, double resident, const CostModel& model) const;
};

Demand demandOf(const Pass& pass, const CostModel& model);

/// The fraction of a working set of this size that does not stay in the last-level cache.
double missesOf(double bytes, const CostModel& model);

/// The time to move data through the last-level cache, as a fraction of the time through device memory.
double cachedPart(const CostModel& model);

/// The cycles that a pass runs for, without the cost of its launch.
double runningCycles(const Demand& demand, int residentGroups, const CostModel& model);

/// The time of a launch whose kernel runs for `cycles`. It is never less than the host takes to start one.
double withLaunch(double cycles, const CostModel& model);

/// The time of a pass in a launch of its own: `withLaunch` of its `runningCycles`.
double estimateCycles(const Demand& demand, int residentGroups, const CostModel& model);

/// A lower bound on the time of any launch that moves `bytes` to or from device memory.
double leastCycles(double bytes, const CostModel& model);

} // namespace gpuconv::fusion
