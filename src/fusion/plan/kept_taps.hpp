#pragma once

#include "fusion/plan/array_view.hpp"

namespace gpuconv::fusion {

/// The terms of a line that may not be zero: `count` of them, `spacing` apart from the index `first` on.
struct Lattice {
    /// Those within `held`. There is always at least one.
    Lattice(const Line& line, Interval held);

    /// The map whose position j is the term j of the lattice.
    AxisMap mapOnto(const Line& line) const;

    std::int64_t spacing = 1;
    std::int64_t first = 0;
    std::int64_t count = 1;
};

/// The copy of a filter that direct sums read. It lies in the buffer of the stored spectrum, after any bins.
///
/// It is a dense array in the precision of the arithmetic, with the filter's terms in ascending order. A
/// separable filter stays separable. Each filter and each factor starts at a multiple of 16 bytes. The absent
/// entries of a matrix take no room.
struct KeptTaps {
    /// `start` is its offset in bytes. With `Method::Direct` it stands in for the spectrum, and so has room
    /// for one period of any taps that a spectrum may give.
    KeptTaps(Problem given, Method method, std::int64_t start);

    std::int64_t bytes() const { return entryBytes * problem.storedEntries(); }

    /// `other` with the copy as its filter. It must be the same problem, but may have other batch axes and
    /// another filter.
    Problem laidOver(Problem other) const;

    Problem problem; ///< The given problem, with the copy as its filter.
    std::int64_t byteOffset = 0;
    std::int64_t filterElements = 0; ///< The room for one filter.
    std::int64_t entryBytes = 0;
};

} // namespace gpuconv::fusion
