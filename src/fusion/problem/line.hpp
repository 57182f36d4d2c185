#pragma once

#include "fusion/problem/extent.hpp"
#include "support/interval.hpp"

#include <gpuconv/convolution_spec.hpp>

namespace gpuconv::fusion {

/// The factor exp(sign i pi t^2 / length) on the term of index t, which turns a transform of any length into
/// a convolution (Bluestein).
struct Chirp {
    std::int64_t length = 0; ///< 0 for no factor.
    int sign = 1;

    /// Terms 0 and length / 2 are halved: in half of a real spectrum, they stand for one bin where the others
    /// stand for two.
    bool halvesOwnMirrors = false;

    /// If set, this one of the call's numbers gives the length, and `length` is its bound.
    std::optional<int> number;

    bool operator==(const Chirp&) const = default;
};

/// How an array runs along one axis, as a sequence over all integers t. The values of the sequence are its
/// *terms*, and those in memory are its *elements*.
///
/// The elements give the terms, in order from t = `first`. The boundary extends those, the result is cut to
/// `support`, and that is then folded, if there is a `period`. For example, the elements a b c with `first` =
/// -1, `Boundary::Nearest` and a support from -2 to 2 give the terms a a b c c from t = -2 on, and zeros
/// elsewhere.
struct Line {
    std::int64_t count = 1;  ///< The number of elements.
    std::int64_t stride = 0; ///< In elements. It is 0 if `count` is 1, so that the array broadcasts.
    std::int64_t first = 0;
    Interval support;
    Boundary boundary = Boundary::Zero;

    /// The term of index `first` + e is element (e + rotation) mod count. Taps in wrapped order need this.
    std::int64_t rotation = 0;

    /// Not 0 if only one half of an even or odd filter is stored. Element e then gives both terms that lie e
    /// from the middle one. In an odd entry, the terms before the middle (-1) or those after it (1) change
    /// sign.
    int oddSide = 0;

    /// If positive, the line is folded onto this many places: the term of index t is the sum of all terms
    /// that `folding` takes to the same place as t. With `Boundary::Wrap`, those are t, t + period, t -
    /// period, and so on.
    std::int64_t period = 0;
    Boundary folding = Boundary::Wrap;

    /// The line holds the taps of a Hermitian matrix, which the entries below the diagonal read at the
    /// opposite lags.
    bool flips = false;

    Chirp chirp;

    /// If set, a call gives how many elements there are, and `count` is the bound. The boundary then starts
    /// where the call's elements end.
    std::optional<Extent> variableCount;

    /// If set, the boundary gives only this many terms after the last of a call's elements.
    std::optional<std::int64_t> overhang;

    /// If set, a call gives the period, and `period` is the bound.
    std::optional<Extent> variablePeriod;

    /// How far apart the terms lie that the elements and the boundary give. Those between them are zero. This
    /// is how a line is upsampled or dilated, and in an output how it is decimated.
    std::int64_t spacing = 1;

    /// Set in a separable array, whose terms are products of one element from each such line. The lines have
    /// one stride and lie one after the other, and this says at which element this one starts.
    std::optional<std::int64_t> factorStart;

    /// A line whose terms are just its elements, and zero elsewhere.
    static Line plain(std::int64_t count, std::int64_t stride, std::int64_t first = 0) {
        return {count, count > 1 ? stride : 0, first, {first, first + count - 1}};
    }

    /// A plain line whose count a call may give.
    static Line over(const Extent& extent, std::int64_t stride, std::int64_t first = 0) {
        Line line = plain(extent.bound, stride, first);
        line.variableCount = extent.isVariable() ? std::optional(extent) : std::nullopt;
        return line;
    }

    Extent extent() const { return variableCount.value_or(Extent{count}); }

    /// How many terms the elements give before the boundary extends them; how many lie from the first of
    /// those to the last; and their indices.
    std::int64_t givenTerms() const { return oddSide != 0 ? 2 * count - 1 : count; }

    std::int64_t terms() const { return (givenTerms() - 1) * spacing + 1; }
    Interval stored() const { return {first, first + terms() - 1}; }

    /// The indices outside which all terms are zero, after any folding.
    Interval nonZeroTerms() const { return period > 0 ? Interval::everything() : support; }

    /// Whether the term of index t is element t - first, where it is not zero.
    bool isLinear() const {
        return boundary == Boundary::Zero && rotation == 0 && oddSide == 0 && period == 0 && !flips &&
               spacing == 1;
    }
    bool isPlain() const { return *this == plain(count, stride, first); }

    /// This plain line with its terms `distance` apart.
    Line spacedBy(std::int64_t distance) const {
        Line line = *this;
        line.spacing = distance;
        line.support = line.stored();
        return line;
    }

    /// The line without the zeros of its `spacing`: term `first` + k * `spacing` becomes term `first` + k.
    /// Any period must be a multiple of the spacing.
    Line unspaced() const {
        Line line = *this;
        line.spacing = 1;
        line.support = multiplesIn(support + -first, spacing) + first;
        line.period /= spacing;
        line.overhang = overhang ? std::optional(floorOf(*overhang, spacing)) : std::nullopt;
        return line;
    }

    /// Adds `distance` to the index of every term.
    void shift(std::int64_t distance) {
        first += distance;
        support = support + distance;
    }

    bool operator==(const Line&) const = default;
};

} // namespace gpuconv::fusion
