#pragma once

#include "fusion/plan/pass.hpp"
#include "fusion/plan/schedule.hpp"
#include "fusion/problem/problem.hpp"
#include "support/target.hpp"

#include <span>

/// The choices that the planner weighs for one pass: its butterflies, its tile and its threads. Lists have
/// the likeliest first, and every candidate is valid on the target.
namespace gpuconv::fusion {

/// The factor of one axis's transform length that one pass is to take, before it is split into butterflies. A
/// transform of 2^20 in two passes may have two of length 1024.
struct AxisPortion {
    int axis = 0;
    std::int64_t length = 1;
    fft::Butterfly::Kind kind = fft::Butterfly::Kind::Complex; ///< The kind of its first butterfly.

    auto operator<=>(const AxisPortion&) const = default;
};

/// Limits on the bins of a pass's butterflies: `any` holds for all of them, and `last` for the last one too.
struct MostBins {
    int any;
    int last;
};

/// The most bins that a butterfly may have if a thread is to hold it in all channels of a matrix at once.
/// `mostBins` is the limit for a single channel.
int mostMixedBins(const Grid& grid, int mostBins);

/// At most `count` ways to split a pass's portions into butterflies that fit in registers.
std::vector<std::vector<Factor>> factorCandidates(std::span<const AxisPortion> portions, MostBins mostBins,
                                                  std::size_t count);

/// Factorings of a whole transform along one short axis, with a further factor of radix 1. Its stage only
/// copies between memory and the tile, so that neighbouring threads take neighbouring elements even if one
/// butterfly takes a whole line. It comes first; or also last, if the pass `storesBins` or loads them.
std::vector<std::vector<Factor>> withCopies(std::span<const AxisPortion> portions, MostBins mostBins,
                                            bool storesBins);

/// The tilings to try for a pass. The list is empty if not even one line fits in a tile.
std::vector<Tiling> tilingCandidates(const PassWork& work, const Target& target);

/// Whether a number of a schedule is from 1 to `most`.
constexpr bool isUpTo(std::int64_t number, std::int64_t most) {
    return number >= 1 && number <= most;
}

/// Whether the target can run a pass with the tiling, threads and resident work-groups of `choice`. The
/// choice need not be one of the candidates: it may come from a tuning file.
bool isWithinLimits(const PassWork& work, const PassChoice& choice, const Target& target);

/// The work-group sizes to try for a tiled pass, in ascending order. They are whole subgroups, most of them
/// just enough to take some stage in 1, 2 or 4 rounds.
std::vector<int> threadCandidates(const Pass& pass, const Target& target);

/// The work-group sizes to try for a tiled pass in a relay. The passes of a relay must all have the same
/// size, so these come from one fixed list, unless nothing in it suits the pass.
std::vector<int> relayThreadCandidates(const Pass& pass, const Target& target);

} // namespace gpuconv::fusion
