#include "fusion/planner/cuts.hpp"

#include "fft/factoring.hpp"
#include "fusion/plan/occupancy.hpp"
#include "fusion/planner/ranking.hpp"

#include <cmath>
#include <map>
#include <numeric>
#include <ranges>

namespace gpuconv::fusion {
namespace {

using Kind = fft::Butterfly::Kind;

// A pass that transforms less than these fractions of the largest tile is not worth its trip through memory.
// The first is for the last pass, and the second for the passes before it.
constexpr double leastLastPart = 1.0 / 128;
constexpr double leastOuterPart = 1.0 / 4096;

/// Estimates the stages of a transform of `length`. It puts each prime factor, from the largest down, into
/// the first butterfly that has room for it.
int stagesOf(std::int64_t length, int mostBins) {
    std::vector<std::int64_t> radices;
    const std::vector<std::int64_t> primes = fft::primeFactors(length);
    for (const std::int64_t prime : std::views::reverse(primes)) {
        const auto roomy =
            std::ranges::find_if(radices, [&](std::int64_t radix) { return radix * prime <= mostBins; });
        (roomy == radices.end() ? radices.emplace_back(1) : *roomy) *= prime;
    }
    return static_cast<int>(radices.size());
}

/// A cut, with the figures by which it is ranked.
struct SizedCut {
    PassCut cut;
    double size = 1; ///< The product of its portions' lengths.

    /// Lower is better. It counts the stages along the axis that is cut, and how far the rest of that axis is
    /// from a whole number of cache lines.
    double awkwardness = 0;
};

/// Every cut for the next pass that fits in the largest tile.
std::vector<SizedCut> allCuts(const Grid& grid, const Progress& progress, Type type, const Target& target) {
    const bool isFirst = progress.remaining == grid.lengths;
    const int bins = mostBins(type, target);
    const std::int64_t perLine = cacheLineBytes / sizeOf(type);

    std::vector<SizedCut> cuts;
    SizedCut whole;
    std::int64_t room = largestTile(type, target) * (isFirst && grid.firstKind != Kind::Complex ? 2 : 1);
    for (int axis = 0; axis < std::ssize(grid.lengths) && room > 1; ++axis) {
        const std::int64_t remaining = progress.remaining[axis];
        const Kind kind = isFirst && axis == grid.firstAxis ? grid.firstKind : Kind::Complex;
        for (const std::int64_t length : fft::divisors(remaining)) {
            if (length > 1 && length <= room && (kind != Kind::Negacyclic || length % 2 == 0)) {
                const std::int64_t rest = remaining / length;
                const std::int64_t aligned =
                    axis + 1 < std::ssize(grid.lengths) ? perLine : std::gcd(rest, perLine);
                cuts.push_back(
                    {whole.cut, whole.size * static_cast<double>(length),
                     stagesOf(length, kind == Kind::Complex ? bins : 2 * bins) + stagesOf(rest, bins) +
                         0.6 * std::log2(static_cast<double>(perLine) / static_cast<double>(aligned))});
                cuts.back().cut.push_back({axis, length, kind});
            }
        }
        if (remaining > 1) {
            whole.cut.push_back({axis, remaining, kind});
            whole.size *= static_cast<double>(remaining);
            room /= remaining;
        }
    }
    return cuts;
}

} // namespace

std::vector<PassCut> cutCandidates(const Grid& grid, const Progress& progress, int passes, Type type,
                                   const Target& target) {
    const double values = remainingValues(progress);
    if (values == 1) {
        return passes == 1 ? std::vector<PassCut>{{{grid.firstAxis, 1, grid.firstKind}}}
                           : std::vector<PassCut>();
    }

    const auto capacity = static_cast<double>(largestTile(type, target));
    std::vector<SizedCut> cuts = allCuts(grid, progress, type, target);
    std::erase_if(cuts, [&](const SizedCut& cut) {
        const double left = values / cut.size;
        return (left == 1) != (passes == 1) || left > std::pow(capacity, passes - 1);
    });
    const auto isWorthwhile = [&](const SizedCut& cut) {
        return cut.size >= leastOuterPart * capacity && values / cut.size >= leastLastPart * capacity;
    };
    if (std::ranges::any_of(cuts, isWorthwhile)) {
        std::erase_if(cuts, std::not_fn(isWorthwhile));
    }

    std::map<int, std::vector<SizedCut>> byOctave;
    for (SizedCut& cut : cuts) {
        byOctave[std::ilogb(cut.size - 1)].push_back(std::move(cut));
    }
    const bool isWide = passes == 2 && progress.remaining == grid.lengths;
    std::vector<PassCut> kept;
    for (auto& [octave, some] : byOctave) {
        keepBest(some, isWide ? 2 : 1,
                 [](const SizedCut& cut) { return cut.awkwardness - 0.1 * std::log2(cut.size); });
        std::ranges::transform(some, std::back_inserter(kept), &SizedCut::cut);
    }
    return kept;
}

} // namespace gpuconv::fusion
