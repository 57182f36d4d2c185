#pragma once

#include "fusion/plan/pass.hpp"
#include "fusion/plan/pass_builder.hpp"
#include "support/target.hpp"

namespace gpuconv::fusion {

/// Two or three passes in one launch, which hand their data on while it is still in the cache.
///
/// The data falls into lots that the passes never mix: items of a batch, or the bins of earlier passes. The
/// launch's work-groups come in steps. A step has a few of each pass, and each pass is `lag` steps behind the
/// one before. A work-group waits until the pass before has finished its lot.
struct Relay {
    /// `groups` has all those of each pass. `lead` is as in `Schedule`.
    Relay(std::span<const std::int64_t> groups, Extent lotCount, std::int64_t lead);

    Extent lots;                      ///< It is variable if a call with fewer items leaves out the last lots.
    std::vector<std::int64_t> perLot; ///< The work-groups of each pass.
    std::int64_t stepsPerLot = 1;
    std::int64_t lag = 0;

    std::int64_t perStep(std::size_t pass) const { return ceilDivide(perLot[pass], stepsPerLot); }
    std::int64_t groupsPerStep() const;
    std::int64_t groupsPerLot() const { return stepsPerLot * groupsPerStep(); }

    /// Those that have nothing to do, before a pass's first lot or after its last.
    std::int64_t rampGroups() const { return (std::ssize(perLot) - 1) * lag * groupsPerStep(); }
    std::int64_t groups() const { return lots.bound * groupsPerLot() + rampGroups(); }

    std::int64_t counters() const { return 1 + (std::ssize(perLot) - 1) * lots.bound; }
};

/// Whether a relay takes the pass before the last factors, and the inverse one after. The first has no part
/// in the items of a bank, and the second none in the terms of a sum.
bool relaysForward(const Problem& problem, const Grid& grid);
bool relaysInverse(const Problem& problem, const Grid& grid);

/// For each axis of the grid, the lots that it is cut into.
using Lots = std::vector<std::int64_t>;

/// Those that a tiled pass keeps apart, in a relay that begins at `start`.
Lots lotsOf(const Pass& pass, const Grid& grid, const Progress& start);

/// Those that two passes both keep apart.
Lots common(Lots lots, const Lots& other);
std::int64_t countOf(const Lots& lots);

/// Makes a relay of finished passes, unless it would have too many work-groups.
void joinInRelay(std::span<Pass> passes, const Grid& grid, const Progress& start, std::int64_t lead,
                 const Target& target);

/// The passes of each launch.
std::vector<std::span<const Pass>> byLaunch(std::span<const Pass> passes);

/// Relays run in turn, so they share their counters.
std::int64_t countersOf(std::span<const Pass> passes);

} // namespace gpuconv::fusion
