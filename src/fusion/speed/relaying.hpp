#pragma once

#include "fusion/speed/estimate.hpp"

#include <span>

/// The cost model of a `Relay`, and its choices.
namespace gpuconv::fusion {

/// Of one pass. Few enough to mix the passes on each unit, and enough that the last of a lot are seldom idle.
inline constexpr std::int64_t groupsPerRelayStep = 16;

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

double estimateCycles(const RelayDemand& relay, std::int64_t lead, const Target& target);

/// Marks what a relay's passes need not keep in the cache.
void adviseCache(std::span<Pass> passes, const Target& target);

} // namespace gpuconv::fusion
