#include "fusion/speed/candidates.hpp"

#include "fft/factoring.hpp"
#include "fusion/grid.hpp"
#include "fusion/speed/estimate.hpp"
#include "fusion/speed/occupancy.hpp"

#include <algorithm>
#include <bit>

namespace gpuconv::fusion {
namespace {

using Kind = fft::Butterfly::Kind;

/// A periodic axis with a larger prime factor is always padded.
constexpr int largestPrimeRadix = 31;

template <class T, class Key>
void keepBest(std::vector<T>& items, std::size_t count, Key key) {
    std::vector<std::pair<double, std::size_t>> ranks;
    ranks.reserve(items.size());
    for (const T& item : items) {
        ranks.emplace_back(key(item), ranks.size());
    }
    std::ranges::sort(ranks);
    ranks.resize(std::min(count, ranks.size()));

    std::vector<T> best;
    best.reserve(ranks.size());
    for (const auto& rank : ranks) {
        best.push_back(std::move(items[rank.second]));
    }
    items = std::move(best);
}

template <class T>
void sortUnique(std::vector<T>& items) {
    std::ranges::sort(items);
    items.erase(std::unique(items.begin(), items.end()), items.end());
}

std::vector<std::int64_t> axisLengths(const Axis& axis, int mostBins, std::size_t count) {
    const int largestPrime = std::min(mostBins, largestPrimeRadix);
    const std::int64_t n = axis.input.count;
    if (axis.periodic && fft::isSmooth(n, largestPrime)) {
        return {n};
    }

    // Long lengths have enough to choose from with small primes alone.
    const std::int64_t shortest = shortestPaddedLength(axis);
    const auto powerOfTwo = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(shortest)));
    std::vector<std::int64_t> lengths =
        fft::smoothNumbers(shortest, powerOfTwo, std::min(largestPrime, shortest < (1 << 16) ? 17 : 7));
    keepBest(lengths, count,
             [](std::int64_t length) { return static_cast<double>(length) * roughCost(length); });
    if (std::ranges::count(lengths, powerOfTwo) == 0 && powerOfTwo < lengths.front() * 5 / 4) {
        lengths.push_back(powerOfTwo);
    }
    return lengths;
}

using Factors = std::vector<Factor>;

double costOf(const Factors& factors) {
    // Of equal factorings, those that start with their largest radix come first.
    double cost = -0.001 * factors.front().butterfly.bins();
    for (const Factor& factor : factors) {
        cost += roughCost(factor.butterfly);
    }
    const fft::Butterfly& first = factors.front().butterfly;
    return cost * first.bins() / first.gain();
}

/// Every order of a set of radices that fits in registers.
void addOrders(std::vector<Factors>& all, const Segment& segment, std::vector<int> radices, int mostBins) {
    constexpr int mostOrders = 24;
    int orders = 0;
    do {
        Factors factors;
        for (const int radix : radices) {
            factors.push_back({segment.axis, {radix, factors.empty() ? segment.kind : Kind::Complex}});
        }
        const auto fits = [&](const Factor& factor) { return factor.butterfly.bins() <= mostBins; };
        if (std::ranges::all_of(factors, fits) &&
            (segment.kind != Kind::Folded || radices.front() % 2 == 0)) {
            all.push_back(std::move(factors));
            ++orders;
        }
    } while (orders < mostOrders && std::ranges::prev_permutation(radices).found);
}

/// The factorings with the fewest stages, and with one more.
std::vector<Factors> factorSegment(const Segment& segment, int mostBins, std::size_t count) {
    if (segment.length == 1) {
        return {{{segment.axis, {1, segment.kind}}}};
    }
    const int largest = segment.kind == Kind::Complex ? mostBins : 2 * mostBins;
    int mostStages = static_cast<int>(fft::primeFactors(segment.length).size());

    std::vector<Factors> all;
    for (int stages = 1; stages <= mostStages; ++stages) {
        for (std::vector<int>& radices : fft::factorings(segment.length, stages, largest)) {
            addOrders(all, segment, std::move(radices), mostBins);
        }
        mostStages =
            all.empty() ? mostStages : std::min(mostStages, static_cast<int>(all.front().size()) + 1);
    }
    keepBest(all, count, costOf);
    return all;
}

} // namespace

std::vector<std::vector<std::int64_t>> lengthCandidates(const Problem& problem, const Target& target) {
    const auto convolved = std::ranges::count_if(problem.axes, &Axis::convolved);
    std::vector<std::vector<std::int64_t>> perAxis;
    perAxis.reserve(problem.axes.size());
    for (const Axis& axis : problem.axes) {
        perAxis.push_back(axis.convolved ? axisLengths(axis, mostBins(problem.workingType(), target),
                                                       convolved == 1 ? 6 : 2)
                                         : std::vector<std::int64_t>{1});
    }

    // The axes move through their own candidates together.
    std::vector<std::vector<std::int64_t>> all(std::ranges::max(perAxis, {}, std::ranges::size).size());
    for (std::size_t rank = 0; rank < all.size(); ++rank) {
        for (const std::vector<std::int64_t>& lengths : perAxis) {
            all[rank].push_back(lengths[rank < lengths.size() ? rank : 0]);
        }
    }
    return all;
}

std::vector<Factors> factorCandidates(std::span<const Segment> segments, int mostBins, std::size_t count) {
    std::vector<Factors> all{{}};
    for (const Segment& segment : segments) {
        std::vector<Factors> longer;
        for (const Factors& tail : factorSegment(segment, mostBins, count)) {
            for (const Factors& head : all) {
                longer.push_back(head);
                longer.back().insert(longer.back().end(), tail.begin(), tail.end());
            }
        }
        keepBest(longer, count, costOf);
        all = std::move(longer);
    }
    return all;
}

std::vector<std::int64_t> lineCandidates(const Pass& pass, const Target& target) {
    constexpr std::int64_t leastUsefulTile = 512;
    const std::int64_t line = pass.tileSize();
    const std::int64_t capacity = pass.stages.size() == 1
                                      ? line * std::min<std::int64_t>(target.limits.threads, 512)
                                      : tileCapacity(pass.type, target);
    const std::int64_t most = std::min(capacity / line, pass.groups());

    std::vector<std::int64_t> lines;
    for (std::int64_t count = 1; count < 2 * most; count += count < 4 ? 1 : count) {
        if (count * line >= leastUsefulTile || count >= most) {
            lines.push_back(std::min(count, most));
        }
    }
    sortUnique(lines);
    return lines;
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

} // namespace gpuconv::fusion
