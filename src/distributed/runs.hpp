#pragma once

#include "fusion/problem/line.hpp"

#include <vector>

namespace gpuconv::distributed {

/// Consecutive terms of a line that come from evenly spaced elements. Runs tell which rank has a term.
struct Run {
    Interval terms;
    std::int64_t element = 0; ///< That of the first term.
    int step = 1;             ///< 1 or -1; 0 if an element repeats.
    bool isOddSide = false;   ///< It changes sign in an odd entry.
    bool isConstant = false;  ///< It is the boundary's constant, and has no elements.

    Interval elements() const;

    /// The part that comes from these elements. It may have no terms.
    Run from(Interval slab) const;
};

/// Those that hold the terms that are not zero. Where a line is longer than its period they overlap, and add
/// up. Throws `LimitExceeded` if a formula could not hold so many.
std::vector<Run> runsOf(const fusion::Line& line, Interval terms);

/// The same terms modulo a length.
std::vector<Run> wrapped(const std::vector<Run>& runs, std::int64_t length);

} // namespace gpuconv::distributed
