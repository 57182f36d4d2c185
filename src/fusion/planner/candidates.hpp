#pragma once

#include "fusion/plan/pass.hpp"
#include "fusion/plan/schedule.hpp"
#include "fusion/problem/problem.hpp"
#include "support/target.hpp"

#include <span>

/// The choices for a pass that the planner weighs, the likeliest first. All are valid on the target.
namespace gpuconv::fusion {

/// A factor of an axis's length that one pass is to take.
struct Segment {
    int axis = 0;
    std::int64_t length = 1;
    fft::Butterfly::Kind kind = fft::Butterfly::Kind::Complex; ///< Of its first butterfly.

    auto operator<=>(const Segment&) const = default;
};

/// The most bins of any butterfly of a pass, and of its last one.
struct MostBins {
    int any;
    int last;
};

/// The most bins that a butterfly may have for a thread to hold it in all channels of a matrix.
int mostMixedBins(const Grid& grid, int mostBins);

/// At most `count` ways to split a pass's segments into butterflies that fit in registers.
std::vector<std::vector<Factor>> factorCandidates(std::span<const Segment> segments, MostBins mostBins,
                                                  std::size_t count);

/// None if one line does not fit.
std::vector<Tiling> tilingCandidates(const PassWork& work, const Target& target);

/// Whether a choice that need not be a candidate is valid too.
bool isWithinLimits(const PassWork& work, const PassChoice& choice, const Target& target);

/// Threads for a tiled pass.
std::vector<int> threadCandidates(const Pass& pass, const Target& target);

/// The passes of a relay must agree on theirs.
std::vector<int> relayThreadCandidates(const Pass& pass, const Target& target);

} // namespace gpuconv::fusion
