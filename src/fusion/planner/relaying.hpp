#pragma once

#include "fusion/planner/estimate.hpp"

#include <span>

/// The cost model of a `Relay`, and the leads to try for one.
namespace gpuconv::fusion {

/// What the cost model needs to know of a relay.
struct RelayDemand {
    std::span<const Demand> passes; ///< In the order that they run.
    double lots = 1;
    int threads = 1;
    int residentGroups = 1;
    bool sharesSource = false; ///< Whether all lots read the same source, as the filters of a bank do.
};

/// The values of `Schedule::relayLead` to try: from 0 to one and a half times the work-groups that the device
/// runs at once. A relay of one lot has only 0.
std::vector<std::int64_t> leadCandidates(const RelayDemand& relay, const Target& target);

/// The time of a relay with this lead, including its launch.
double estimateCycles(const RelayDemand& relay, std::int64_t lead, const CostModel& model);

} // namespace gpuconv::fusion
