#pragma once

#include "fusion/pass.hpp"
#include "fusion/problem.hpp"
#include "fusion/schedule.hpp"
#include "support/target.hpp"

#include <span>

/// The choices that the planner weighs, the likeliest first. All are valid on the target.
namespace gpuconv::fusion {

/// Transform lengths, one for each axis.
std::vector<std::vector<std::int64_t>> lengthCandidates(const Problem& problem, const Target& target);

/// A factor of an axis's length that one pass is to take.
struct Segment {
    int axis = 0;
    std::int64_t length = 1;
    fft::Butterfly::Kind kind = fft::Butterfly::Kind::Complex; ///< Of its first butterfly.

    auto operator<=>(const Segment&) const = default;
};

/// At most `count` ways to split a pass's segments into butterflies that fit in registers.
std::vector<std::vector<Factor>> factorCandidates(std::span<const Segment> segments, int mostBins,
                                                  std::size_t count);

/// Lines for a pass that is not tiled yet; none if one line does not fit.
std::vector<std::int64_t> lineCandidates(const Pass& pass, const Target& target);

/// Threads for a tiled pass.
std::vector<int> threadCandidates(const Pass& pass, const Target& target);

} // namespace gpuconv::fusion
