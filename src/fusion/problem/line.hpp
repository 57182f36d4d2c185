#pragma once

#include "support/interval.hpp"

#include <gpuconv/convolution_spec.hpp>

namespace gpuconv::fusion {

/// The factor exp(sign i pi t^2 / length) on the term of index t, which turns a transform of any length into
/// a convolution (Bluestein).
struct Chirp {
    std::int64_t length = 0; ///< 0 for no factor.
    int sign = 1;
    bool halvesOwnMirrors = false; ///< Terms 0 and length / 2 count half, as in half of a real spectrum.

    bool operator==(const Chirp&) const = default;
};

/// How an array runs along one axis, as a sequence over all integers t.
///
/// The elements give the terms, in order from t = `first`. The boundary extends those, the result is cut to
/// `support`, and that is then folded, if there is a `period`.
struct Line {
    std::int64_t count = 1;
    std::int64_t stride = 0; ///< 0 if `count` is 1, so that the array broadcasts.
    std::int64_t first = 0;
    Interval support;
    Boundary boundary = Boundary::Zero;

    /// Term e is element (e + rotation) mod count.
    std::int64_t rotation = 0;

    /// If not 0, element e is the two terms that lie e from the middle one. The term before the middle (-1)
    /// or after it (1) changes sign in an odd entry.
    int oddSide = 0;

    /// If positive, the term of index t is the sum of all that `folding` takes to the same place as t, on a
    /// line of this many places.
    std::int64_t period = 0;
    Boundary folding = Boundary::Wrap;

    /// It holds the lags of a Hermitian matrix, which the entries below the diagonal read in reverse.
    bool flips = false;

    Chirp chirp;

    /// The elements, and zero elsewhere.
    static Line plain(std::int64_t count, std::int64_t stride, std::int64_t first = 0) {
        return {count, count > 1 ? stride : 0, first, {first, first + count - 1}};
    }

    std::int64_t terms() const { return oddSide != 0 ? 2 * count - 1 : count; }
    Interval stored() const { return {first, first + terms() - 1}; }

    /// Outside this it is zero.
    Interval extent() const { return period > 0 ? Interval::everything() : support; }

    /// Whether the term of index t is element t - first, where it is not zero.
    bool isLinear() const {
        return boundary == Boundary::Zero && rotation == 0 && oddSide == 0 && period == 0 && !flips;
    }
    bool isPlain() const { return *this == plain(count, stride, first); }

    void shift(std::int64_t distance) {
        first += distance;
        support = support + distance;
    }

    bool operator==(const Line&) const = default;
};

} // namespace gpuconv::fusion
