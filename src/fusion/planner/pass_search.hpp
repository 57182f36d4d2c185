#pragma once

#include "fusion/plan/relay.hpp"
#include "fusion/planner/candidates.hpp"
#include "fusion/planner/estimate.hpp"

namespace gpuconv::fusion {

/// Choices for consecutive passes of a schedule, and the cycles that they and their inverses take.
struct Rated {
    double cycles = 0;
    std::vector<PassChoice> passes;
    std::optional<std::int64_t> relayLead;
};

using Factorings = std::vector<std::vector<Factor>>;

/// Tries tiles and threads for passes on one grid. Lists hold at most `count`, the fastest first.
class PassSearch {
public:
    PassSearch(const Problem& problem, const std::vector<std::int64_t>& lengths, const Target& target,
               std::optional<fft::Butterfly::Kind> kind = std::nullopt);

    /// Its route refers to its grid.
    PassSearch(const PassSearch&) = delete;
    PassSearch& operator=(const PassSearch&) = delete;

    const Grid& grid() const { return grid_; }
    bool canRelay() const;

    /// About `count` ways to split what a pass takes into butterflies.
    Factorings factoringsOf(const Progress& progress, std::span<const Segment> segments,
                            std::size_t count) const;

    /// For a pass in launches of its own. `rest` is the time of the later passes, which grows with the bins
    /// that a real butterfly keeps.
    std::vector<Rated> alone(const Progress& progress, const Factorings& factorings, double rest,
                             std::size_t count) const;

    /// For the last two passes in a relay.
    std::vector<Rated> relayed(const Progress& progress, const Factorings& outer, const Factorings& last,
                               std::size_t count) const;

    /// Whether a pass with valid factors can have this tile and these threads.
    bool allows(const Progress& progress, const PassChoice& choice) const;

private:
    /// Its forward pass and its inverse one, or the one that does both, with their resident work-groups.
    using Visit = std::function<void(const PassChoice&, std::span<const Pass>)>;
    struct Leg;

    bool mayTake(const Progress& progress, std::span<const Factor> factors) const;
    void forEachChoice(const Progress& progress, const Factorings& factorings, bool isRelayed,
                       const Visit& visit) const;
    void forEachTiling(const std::vector<Factor>& factors, std::span<Pass> passes, bool isRelayed,
                       const Visit& visit) const;
    std::vector<Leg> legsOf(const Progress& start, const Progress& progress,
                            const Factorings& factorings) const;
    double cyclesOutsideRelay(const Leg& outer) const;

    const Problem& problem_;
    Grid grid_;
    const Target& target_;
    PassBuilder builder_;
};

/// What a pass with these factors takes.
std::vector<Segment> segmentsOf(std::span<const Factor> factors);

/// Advances as if a real butterfly kept exactly half of its bins.
Progress skipped(Progress progress, std::span<const Segment> segments);

/// No launch of the problem is faster.
double leastCycles(const Problem& problem, const Target& target);

/// Nor is any schedule of so many passes.
double leastCycles(const Problem& problem, const Grid& grid, int passes, const Target& target);

} // namespace gpuconv::fusion
