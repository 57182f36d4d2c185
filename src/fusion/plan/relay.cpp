#include "fusion/plan/relay.hpp"

#include "fusion/plan/mapper.hpp"
#include "fusion/plan/occupancy.hpp"
#include "fusion/plan/tiling.hpp"

#include <limits>
#include <numeric>

namespace gpuconv::fusion {
namespace {

/// The most work-groups of one pass in a step. They are few enough to mix the passes on each unit, and enough
/// that the last of a lot are seldom idle.
inline constexpr std::int64_t groupsPerRelayStep = 16;

/// Whether a digit tells lots apart, if its axis is cut. Along the axis that the relay starts on, only the
/// digits of the earlier passes' bins do.
bool countsLots(const Digit& digit, const Progress& start) {
    return digit.weight * digit.extent.bound > start.remaining[digit.axis];
}

/// Whether the predicate holds for some axis that has more than one position and does not count mixed
/// channels.
bool hasAxis(const Grid& grid, const std::function<bool(std::size_t)>& predicate) {
    for (std::size_t g = 0; g < grid.axes.size(); ++g) {
        if (!grid.axes[g].isMixed && grid.axes[g].extent.bound > 1 && predicate(g)) {
            return true;
        }
    }
    return false;
}

/// The axes that are cut into lots, in the order of the digits of a lot's number. The innermost comes first.
/// With `joinsItems`, the items that share a part of the spectrum follow each other.
std::vector<int> cutAxesOf(const Lots& lots, const Grid& grid, bool joinsItems) {
    std::vector<int> axes;
    for (int g = static_cast<int>(lots.size()) - 1; g >= 0; --g) {
        if (lots[g] > 1) {
            axes.push_back(g);
        }
    }
    if (joinsItems && !axes.empty()) {
        // The axis that the relay starts on stays first, since one digit counts both its lots and the
        // work-groups within them.
        std::stable_partition(axes.begin() + (grid.lengths[axes.front()] > 1 ? 1 : 0), axes.end(),
                              [&](int g) { return grid.lengths[g] == 1 && grid.filter.axes[g].length == 1; });
    }
    return axes;
}

/// Numbers the work-groups lot by lot.
void orderByLots(Pass& pass, std::span<const int> cutAxes, const Progress& start) {
    pass.mapping.layout.orderBy(Level::Group, [&](int d) {
        const Digit& digit = pass.digits[d];
        const auto place = std::ranges::find(cutAxes, digit.axis);
        return place != cutAxes.end() && countsLots(digit, start) ? std::pair(place - cutAxes.begin() + 1, -d)
                                                                  : std::pair<std::ptrdiff_t, int>();
    });
}

/// Marks what the passes need not keep in the cache.
void adviseCache(std::span<Pass> passes, const Target& target) {
    if (!target.features.cacheAdvice || passes.front().mapping.relay->lots == 1) {
        return;
    }
    const auto isBank = [](const Digit& digit) { return digit.isBank && !digit.isMixed; };
    if (std::ranges::none_of(passes.front().digits, isBank)) {
        passes.front().source.reuse = ir::Reuse::None;
    }
    Pass& last = passes.back();
    last.sink.reuse = ir::Reuse::None;
    if (last.source.argument() != last.sink.argument()) {
        last.source.reuse = ir::Reuse::None;
    }
    for (Pass& pass : passes) {
        pass.mapping.spectrumReuse =
            keepsSpectrum(pass.spectrumBytes, target) ? ir::Reuse::Likely : ir::Reuse::None;
    }
}

} // namespace

Relay::Relay(std::span<const std::int64_t> groups, std::vector<Extent> cutAxes, std::int64_t lead)
    : lotDigits(std::move(cutAxes)) {
    for (const Extent& digit : lotDigits) {
        lots *= digit.bound;
    }
    for (const std::int64_t count : groups) {
        perLot.push_back(count / lots);
    }
    if (lots > 1) {
        stepsPerLot = ceilDivide(std::ranges::max(perLot), groupsPerRelayStep);
        delay = stepsPerLot - 1 + ceilDivide(lead, groupsPerStep());
    }
}

std::int64_t Relay::groupsPerStep() const {
    std::int64_t count = 0;
    for (std::size_t pass = 0; pass < perLot.size(); ++pass) {
        count += perStep(pass);
    }
    return count;
}

bool relaysForward(const Problem& problem, const Grid& grid) {
    return problem.kind != Problem::Kind::Inverse && !grid.hasRuns && !hasAxis(grid, [&](std::size_t g) {
               return !grid.axes[g].isSummed && grid.lengths[g] == 1 && grid.input.axes[g].length == 1;
           });
}

bool relaysInverse(const Problem& problem, const Grid& grid) {
    return problem.kind != Problem::Kind::Forward && !grid.hasRuns && !grid.output.isDropped() &&
           !hasAxis(grid, [&](std::size_t g) { return grid.axes[g].isSummed; });
}

Lots lotsOf(const Pass& pass, const Grid& grid, const Progress& start) {
    Lots lots(grid.axes.size(), 1);
    for (int g = 0; g < std::ssize(lots); ++g) {
        const std::int64_t below = start.remaining[g];
        bool isKeptApart =
            !grid.axes[g].isMixed && !grid.axes[g].isSummed && (grid.lengths[g] == 1 || start.bins[g] > 1);
        std::int64_t count = grid.lengths[g] > 1 ? start.bins[g] : 1;
        for (int d = 0; d < std::ssize(pass.digits); ++d) {
            if (const Digit& digit = pass.digits[d]; digit.axis == g && countsLots(digit, start)) {
                const std::int64_t inTile = pass.width(d) * pass.turns(d);
                isKeptApart = isKeptApart && (inTile == 1 || below % (digit.weight * inTile) == 0);
                count *= grid.lengths[g] > 1 ? 1 : extentInLaunch(digit, pass.mapping.sliceItems);
            }
        }
        lots[g] = isKeptApart ? count : 1;
        if (below > 1) {
            break;
        }
    }
    return lots;
}

Lots common(Lots lots, const Lots& other) {
    for (std::size_t g = 0; g < lots.size(); ++g) {
        lots[g] = lots[g] == other[g] ? lots[g] : 1;
    }
    return lots;
}

std::int64_t countOf(const Lots& lots) {
    return std::reduce(lots.begin(), lots.end(), std::int64_t{1}, std::multiplies());
}

void joinInRelay(std::span<Pass> passes, const Grid& grid, const Progress& start, std::int64_t lead,
                 const Target& target) {
    Lots lots = lead > 0 ? lotsOf(passes.front(), grid, start) : Lots(grid.axes.size(), 1);
    std::vector<std::int64_t> groups;
    for (const Pass& pass : passes) {
        lots = common(std::move(lots), lotsOf(pass, grid, start));
        groups.push_back(pass.groups());
    }
    const double spectrumBytes = std::ranges::max_element(passes, {}, &Pass::spectrumBytes)->spectrumBytes;
    const std::vector<int> cutAxes = cutAxesOf(lots, grid, takesItemsTogether(spectrumBytes, target));
    std::vector<Extent> lotDigits(cutAxes.size());
    std::ranges::transform(cutAxes, lotDigits.begin(),
                           [&](int g) { return grid.axes[g].extent.withBound(lots[g]); });
    const auto relay = std::make_shared<Relay>(groups, std::move(lotDigits), lead);
    if (relay->groups() > std::numeric_limits<std::int32_t>::max()) {
        return;
    }

    int threads = 1;
    int resident = mostResidentGroups;
    for (const Pass& pass : passes) {
        threads = std::max(threads, pass.mapping.threads);
        resident = std::min(resident, pass.mapping.residentGroups);
    }
    for (Pass& pass : passes) {
        pass.mapping.relay = relay;
        pass.mapping.threads = threads;
        pass.mapping.residentGroups = resident;
        orderByLots(pass, cutAxes, start);
        arrange(pass, target);
    }
    adviseCache(passes, target);
}

std::vector<std::span<const Pass>> byLaunch(std::span<const Pass> passes) {
    std::vector<std::span<const Pass>> launches;
    while (!passes.empty()) {
        const PassMapping& first = passes.front().mapping;
        launches.push_back(passes.first(first.relay   ? first.relay->perLot.size()
                                        : first.merge ? first.merge->passes
                                                      : 1));
        passes = passes.subspan(launches.back().size());
    }
    return launches;
}

std::int64_t countersOf(std::span<const Pass> passes) {
    std::int64_t counters = 0;
    for (const Pass& pass : passes) {
        counters = std::max(counters, pass.mapping.relay ? pass.mapping.relay->counters() : 0);
    }
    return counters;
}

} // namespace gpuconv::fusion
