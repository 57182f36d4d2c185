#include "fusion/planner/candidates.hpp"

#include "fft/factoring.hpp"
#include "fusion/plan/occupancy.hpp"
#include "fusion/plan/tiling.hpp"
#include "fusion/planner/estimate.hpp"
#include "fusion/planner/ranking.hpp"

#include <algorithm>
#include <utility>

namespace gpuconv::fusion {
namespace {

using Kind = fft::Butterfly::Kind;

using Factors = std::vector<Factor>;

/// The most channels of a matrix that a thread mixes in its registers.
constexpr int mostChannels = 8;

/// The most filters of a bank that one work-group loops over.
constexpr int mostFilters = 64;

/// A longer line has factors that let neighbouring threads take neighbouring elements.
constexpr std::int64_t longestCopiedLine = 256;

/// A rough cost by which to rank factorings. It includes the extra data of a real first butterfly that keeps
/// more than half of its bins.
double costOf(const Factors& factors) {
    // Of equal factorings, those that start with their largest radix come first.
    double cost = -0.001 * factors.front().butterfly.bins();
    int mostBins = 0;
    for (const Factor& factor : factors) {
        cost += roughCost(factor.butterfly);
        mostBins = std::max(mostBins, factor.butterfly.bins());
    }
    for (std::size_t f = 0; f + 1 < factors.size(); ++f) {
        if (canJoin(factors[f], factors[f + 1], mostBins)) {
            cost -= roughExchangeCost;
            ++f;
        }
    }
    const fft::Butterfly& first = factors.front().butterfly;
    return cost * first.bins() / first.gain();
}

/// Adds a factoring to `all` for each order of `radices` whose butterflies fit in registers, up to 24 of
/// them. `radices` must be in descending order.
void addOrders(std::vector<Factors>& all, const AxisPortion& portion, std::vector<int> radices,
               MostBins mostBins) {
    constexpr int mostOrders = 24;
    int orders = 0;
    do {
        Factors factors;
        for (const int radix : radices) {
            factors.push_back({portion.axis, {radix, factors.empty() ? portion.kind : Kind::Complex}});
        }
        const auto fits = [&](const Factor& factor) {
            return factor.butterfly.bins() <= mostBins.any || fft::isPrime(factor.butterfly.radix);
        };
        const bool isLongPrime = factors.back().butterfly.bins() > mostBins.any;
        if (std::ranges::all_of(factors, fits) &&
            (factors.back().butterfly.bins() <= mostBins.last || isLongPrime) &&
            (portion.kind != Kind::Negacyclic || radices.front() % 2 == 0)) {
            all.push_back(std::move(factors));
            ++orders;
        }
    } while (orders < mostOrders && std::ranges::prev_permutation(radices).found);
}

/// The `count` cheapest factorings of a portion, among those with the fewest stages or with one stage more.
std::vector<Factors> factorPortion(const AxisPortion& portion, MostBins mostBins, std::size_t count) {
    if (portion.length == 1) {
        return {{{portion.axis, {1, portion.kind}}}};
    }
    // A prime cannot be split, so it is one butterfly however long.
    const std::vector<std::int64_t> primes = fft::primeFactors(portion.length);
    const int largest = std::max(portion.kind == Kind::Complex ? mostBins.any : 2 * mostBins.any,
                                 static_cast<int>(primes.back()));
    int mostStages = static_cast<int>(primes.size());

    std::vector<Factors> all;
    for (int stages = 1; stages <= mostStages; ++stages) {
        for (std::vector<int>& radices : fft::factorings(portion.length, stages, largest)) {
            addOrders(all, portion, std::move(radices), mostBins);
        }
        mostStages =
            all.empty() ? mostStages : std::min(mostStages, static_cast<int>(all.front().size()) + 1);
    }
    keepBest(all, count, costOf);
    return all;
}

/// The numbers of lines to try in a tile of at most `capacity` values. `pass` must be tiled with one line.
std::vector<std::int64_t> lineCandidates(const Pass& pass, std::int64_t capacity, const Target& target) {
    constexpr std::int64_t leastUsefulTile = 512;
    const std::int64_t line = pass.tileSize();
    const std::int64_t inRegisters = std::min<std::int64_t>(target.limits.threads, 512) * (line > 4 ? 1 : 4);
    const std::int64_t most =
        std::min(pass.stages.size() == 1 ? inRegisters : capacity / line, pass.groups());

    std::vector<std::int64_t> lines;
    for (std::int64_t count = 1; count < 2 * most; count += count < 4 ? 1 : count) {
        if (count * line >= leastUsefulTile || count >= most) {
            lines.push_back(std::min(count, most));
        }
    }
    sortUnique(lines);
    return lines;
}

/// Adds `tiling` to `all` once for each number of lines that is worth trying. A split tile takes three
/// barriers for each exchange, so it is offered only for what would not fit otherwise, and for units whose
/// shared memory holds less than their registers.
void addLines(std::vector<Tiling>& all, const Pass& pass, Tiling tiling, const Target& target) {
    const std::int64_t whole = tileCapacity(pass.type, target);
    for (const std::int64_t lines : lineCandidates(pass, whole, target)) {
        tiling.lines = lines;
        all.push_back(tiling);
    }
    if (pass.stages.size() == 1) {
        return;
    }
    const bool isCramped =
        target.speed.sharedBytesPerUnit / sizeOf(pass.type) < registerCapacity(pass.type, target);
    tiling.isSplit = true;
    for (const std::int64_t lines : lineCandidates(pass, splitTileCapacity(pass.type, target), target)) {
        if (isCramped || lines * pass.tileSize() > whole) {
            tiling.lines = lines;
            all.push_back(tiling);
        }
    }
}

/// The ways for a thread to mix the channels of a matrix. It may hold the whole matrix in registers; or all
/// the inputs, for one output after another; or some outputs, with a loop over the inputs. A pass with an
/// `onSpectrum` function always holds the whole matrix.
std::vector<Tiling> channelCandidates(const PassWork& pass) {
    const auto extentOf = [&](int d) { return d < 0 ? 1 : static_cast<int>(pass.digits[d].extent.bound); };
    const int inputs = extentOf(pass.inputDigit);
    const int outputs = extentOf(pass.outputDigit);

    if (pass.bins.operand.function) {
        return {{.inputs = inputs, .outputs = outputs}};
    }

    std::vector<Tiling> all;
    for (int some = 1; some <= std::min(outputs, mostChannels); ++some) {
        if (outputs % some == 0) {
            all.push_back({.outputs = some});
            if (inputs > 1 && inputs <= mostChannels && (some == 1 || some == outputs)) {
                all.push_back({.inputs = inputs, .outputs = some});
            }
        }
    }
    return all;
}

} // namespace

int mostMixedBins(const Grid& grid, int mostBins) {
    std::int64_t channels = 1;
    for (const GridAxis& axis : grid.axes) {
        channels =
            std::max(channels, axis.isMixed ? std::min<std::int64_t>(axis.extent.bound, mostChannels) : 1);
    }
    return static_cast<int>(std::max<std::int64_t>(mostBins / channels, 2));
}

std::vector<Factors> factorCandidates(std::span<const AxisPortion> portions, MostBins mostBins,
                                      std::size_t count) {
    // Two factorings that are not the cheapest alone may join at the border between their axes.
    const std::size_t inEach = portions.size() > 1 ? std::max<std::size_t>(count, 8) : count;
    std::vector<Factors> all{{}};
    for (const AxisPortion& portion : portions) {
        std::vector<Factors> longer;
        const int lastBins = &portion == &portions.back() ? mostBins.last : mostBins.any;
        for (const Factors& tail : factorPortion(portion, {mostBins.any, lastBins}, inEach)) {
            for (const Factors& head : all) {
                longer.push_back(head);
                longer.back().insert(longer.back().end(), tail.begin(), tail.end());
            }
        }
        keepBest(longer, &portion == &portions.back() ? count : inEach, costOf);
        all = std::move(longer);
    }
    return all;
}

std::vector<Factors> withCopies(std::span<const AxisPortion> portions, MostBins mostBins, bool storesBins) {
    const auto [axis, length, kind] = portions.front();
    if (portions.size() > 1 || length < 2 || length > longestCopiedLine || kind == Kind::Negacyclic) {
        return {};
    }
    std::vector<Factors> all = factorPortion({axis, length, Kind::Complex}, mostBins, 1);
    for (Factors& factors : all) {
        factors.insert(factors.begin(), {axis, {1, kind}});
    }
    for (Factors factors :
         storesBins ? factorPortion(portions.front(), mostBins, 1) : std::vector<Factors>()) {
        factors.push_back({axis, {1, Kind::Complex}});
        all.push_back(std::move(factors));
    }
    return all;
}

std::vector<Tiling> tilingCandidates(const PassWork& work, const Target& target) {
    Pass pass{work};
    std::vector<Tiling> all;
    for (Tiling tiling : channelCandidates(pass)) {
        std::int64_t turns = 0;
        for (const std::int64_t filters : {1, 4, 16, mostFilters}) {
            tiling.lines = 1;
            tiling.filters = filters;
            pass.mapping = tiled(pass, tiling);
            if (std::exchange(turns, pass.bankTurns()) == pass.bankTurns()) {
                break;
            }
            addLines(all, pass, tiling, target);
        }
    }
    return all;
}

bool isWithinLimits(const PassWork& work, const PassChoice& choice, const Target& target) {
    const Tiling& tiling = choice.tiling;
    const auto mixesAlike = [&](const Tiling& other) {
        return other.inputs == tiling.inputs && other.outputs == tiling.outputs;
    };

    if (std::ranges::none_of(channelCandidates(work), mixesAlike) || !isUpTo(tiling.filters, mostFilters)) {
        return false;
    }
    const Pass pass{work, tiled(work, {1, tiling.inputs, tiling.outputs, tiling.filters})};
    const std::int64_t capacity = (tiling.isSplit ? splitTileCapacity : tileCapacity)(pass.type, target);
    return isUpTo(tiling.lines,
                  pass.stages.size() == 1 ? 4 * target.limits.threads : capacity / pass.tileSize()) &&
           isUpTo(choice.threads, target.limits.threads) && isUpTo(choice.residentGroups, mostResidentGroups);
}

std::vector<int> threadCandidates(const Pass& pass, const Target& target) {
    const std::int64_t lanes = std::min<std::int64_t>(target.speed.lanes, target.limits.threads);
    const std::int64_t most = target.limits.threads / lanes * lanes;

    std::vector<int> threads;
    for (const Stage& stage : pass.stages) {
        for (const int rounds : {1, 2, 4}) {
            threads.push_back(static_cast<int>(
                std::min(roundUp(ceilDivide(pass.butterflies(stage), rounds), lanes), most)));
        }
    }
    threads.push_back(
        static_cast<int>(std::min<std::int64_t>(std::ranges::min(threads), roundUp(128, lanes))));
    sortUnique(threads);
    return threads;
}

std::vector<int> relayThreadCandidates(const Pass& pass, const Target& target) {
    const std::vector<int> own = threadCandidates(pass, target);
    std::vector<int> threads{64, 96, 128, 192, 256, 320, 384, 512};
    std::erase_if(threads, [&](int count) {
        return count > std::min<std::int64_t>(target.limits.threads, own.back() * 4 / 3) ||
               2 * count < own.front();
    });
    return threads.empty() ? own : threads;
}

} // namespace gpuconv::fusion
