#pragma once

#include "fusion/plan/product.hpp"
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

/// Alternative ways to split what one pass transforms into butterflies.
using Factorings = std::vector<std::vector<Factor>>;

/// Finds the best tiles and threads for passes on one grid, by rating each with the cost model. `alone` and
/// `relayed` return at most `count` choices, the fastest first. The problem and the target must outlive it.
class PassSearch {
public:
    PassSearch(const Problem& problem, const std::vector<std::int64_t>& lengths, const Target& target,
               std::optional<fft::Butterfly::Kind> kind = std::nullopt, Multiply multiply = Multiply::Fused);

    /// A search cannot be copied, because `builder_` refers to `grid_`.
    PassSearch(const PassSearch&) = delete;
    PassSearch& operator=(const PassSearch&) = delete;

    const Grid& grid() const { return grid_; }

    /// The work of the grid's blocked product, if the first butterfly keeps just as many bins as it must.
    PassWork product() const;

    /// Whether the target and the problem allow the last passes to run as a relay.
    bool canRelay() const;

    /// The `count` likeliest ways to split a pass's portions into butterflies. The last pass with a matrix
    /// gets up to `count` more, whose last butterfly is short enough for a thread to hold in all channels.
    /// The only pass of a short transform gets those of `withCopies` too.
    Factorings factoringsOf(const Progress& progress, std::span<const AxisPortion> portions,
                            std::size_t count) const;

    /// The best choices for a pass that is not in a relay. `rest` is the cycles of the later passes: a choice
    /// whose real butterfly keeps more than half of its bins is charged for the work that it adds to them.
    std::vector<Rated> alone(const Progress& progress, const Factorings& factorings, double rest,
                             std::size_t count) const;

    /// The best choices for the last two passes as a relay, with its lead. `outer` has the factorings of the
    /// pass before the last, which starts at `progress`. The list is empty if no relay is possible.
    std::vector<Rated> relayed(const Progress& progress, const Factorings& outer, const Factorings& last,
                               std::size_t count) const;

    /// Whether a pass with valid factors can have this tile and these threads.
    bool allows(const Progress& progress, const PassChoice& choice) const;

private:
    /// Receives a choice and the passes that it gives, with their threads and resident work-groups set. They
    /// are a forward pass and its inverse; or just one, for the last factors or for a plain transform.
    using Visit = std::function<void(const PassChoice&, std::span<const Pass>)>;
    struct Leg;

    bool mayTake(const Progress& progress, std::span<const Factor> factors) const;
    ProductWork productWork(const Progress& progress, std::span<const Factor> factors) const;
    std::vector<Pass> passesOf(const Progress& progress, std::span<const Factor> factors) const;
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
    Multiply multiply_;
};

/// Merges a pass's factors into one portion for each axis.
std::vector<AxisPortion> portionsOf(std::span<const Factor> factors);

/// The progress after a pass that takes `portions`. Its radices are not known yet, so this assumes that a
/// real butterfly keeps exactly half of its bins.
Progress advanced(Progress progress, std::span<const AxisPortion> portions);

/// A lower bound on the time of one launch that reads and writes as many elements as the problem's output
/// has.
double leastCycles(const Problem& problem, const Target& target);

/// A lower bound on the time of any schedule with this many passes on `grid`.
double leastCycles(const Problem& problem, const Grid& grid, int passes, const Target& target);

} // namespace gpuconv::fusion
