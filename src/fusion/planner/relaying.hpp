#pragma once

#include "fusion/planner/estimate.hpp"

#include <span>

/// The cost model of a `Relay`, and its choices.
namespace gpuconv::fusion {

/// The passes of a relay, in order.
struct RelayDemand {
    std::span<const Demand> passes;
    double lots = 1;
    int threads = 1;
    int residentGroups = 1;
    bool sharesSource = false; ///< All lots read the same, as in a bank.
};

/// As in `Schedule`.
std::vector<std::int64_t> leadCandidates(const RelayDemand& relay, const Target& target);

double estimateCycles(const RelayDemand& relay, std::int64_t lead, const CostModel& model);

} // namespace gpuconv::fusion
