#pragma once

#include "fusion/plan/pass.hpp"
#include "fusion/plan/pass_builder.hpp"
#include "support/target.hpp"

namespace gpuconv::fusion {

/// Two or three passes in one launch, which hand their data on while it is still in the cache.
///
/// The data falls into *lots* that the passes never mix: items of a batch, or the bins of earlier passes. In
/// the order that they start, the launch's work-groups form *steps*. A step has a few work-groups of each
/// pass, and each pass is `delay` steps behind the one before. A work-group waits until the pass before has
/// finished its lot.
///
/// For example, with one step for each lot and a lag of 2, step 5 runs the first pass on lot 5, the second on
/// lot 3, and the third on lot 1.
struct Relay {
    /// `groups` has the number of work-groups of each pass, over all lots. `lead` is how many work-groups
    /// should start between the last that writes a lot and the first that reads it.
    Relay(std::span<const std::int64_t> groups, std::vector<Extent> cutAxes, std::int64_t lead);

    /// The digits of a lot's number, the fastest first: one for each axis that is cut into lots.
    std::vector<Extent> lotDigits;
    std::int64_t lots = 1; ///< How many lots there are, at the bounds of those digits.

    std::vector<std::int64_t> perLot; ///< For each pass, how many work-groups it needs for one lot.
    std::int64_t stepsPerLot = 1;
    std::int64_t delay = 0;

    std::int64_t perStep(std::size_t pass) const { return ceilDivide(perLot[pass], stepsPerLot); }
    std::int64_t groupsPerStep() const;
    std::int64_t groupsPerLot() const { return stepsPerLot * groupsPerStep(); }

    /// The further work-groups that the lag costs. They have nothing to do, since they come before their
    /// pass's first lot or after its last.
    std::int64_t rampGroups() const { return (std::ssize(perLot) - 1) * delay * groupsPerStep(); }
    std::int64_t groups() const { return lots * groupsPerLot() + rampGroups(); }

    /// One counter numbers the work-groups as they start, and each lot has one between each two passes.
    std::int64_t counters() const { return 1 + (std::ssize(perLot) - 1) * lots; }
};

/// Whether a relay can take the forward pass before the last factors, and whether it can take the inverse
/// pass after them. A bank rules out the first, since that pass does not run along the bank's filters. A sum
/// over a batch or over phases rules out the second, which does not run along the terms. Runs rule out both.
bool relaysForward(const Problem& problem, const Grid& grid);
bool relaysInverse(const Problem& problem, const Grid& grid);

/// For each axis of the grid, how many lots it is cut into.
using Lots = std::vector<std::int64_t>;

/// The lots that a tiled pass keeps apart, so that none of its work-groups touches two. `start` is the
/// progress before the relay's first pass.
Lots lotsOf(const Pass& pass, const Grid& grid, const Progress& start);

/// The lots that two passes both keep apart. An axis that they cut differently is not cut.
Lots common(Lots lots, const Lots& other);

/// The number of lots over all axes.
std::int64_t countOf(const Lots& lots);

/// Joins passes that are already mapped into a relay, and gives all of them the same number of threads. It
/// leaves them as they are if the launch would have too many work-groups.
void joinInRelay(std::span<Pass> passes, const Grid& grid, const Progress& start, std::int64_t lead,
                 const Target& target);

/// Groups passes by launch: those of a relay together, and each other one alone.
std::vector<std::span<const Pass>> byLaunch(std::span<const Pass> passes);

/// How many counters the relays among these passes need. Relays run one after the other, so they share them.
std::int64_t countersOf(std::span<const Pass> passes);

} // namespace gpuconv::fusion
