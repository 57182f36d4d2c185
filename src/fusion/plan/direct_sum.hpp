#pragma once

#include "fusion/plan/grid.hpp"
#include "fusion/plan/kept_taps.hpp"

namespace gpuconv::fusion {

/// How a sum's samples follow its outputs and its terms along one axis of the grid. Term j of output i takes
/// the sample at position (`perOutput` * i + `perTerm` * j + `start`) / `divisor`, if that is whole, and the
/// tap at position j. Along a batch axis both operands are at position i, and along a summed one at position
/// j.
struct SumAxis {
    bool isConvolved = false;
    bool isSummed = false; ///< It is a batch axis whose results are added up.
    std::int64_t terms = 1;
    std::int64_t perOutput = 1;
    std::int64_t perTerm = 0;
    std::int64_t start = 0;
    std::int64_t divisor = 1;

    /// Only along a convolved axis: the terms of the output's line that the grid holds. The one with the
    /// index t is output t - `outputs.low`.
    Interval outputs;

    bool isReduced = false; ///< Only in `termsOfGradient`: the products along it go to the same sums.

    /// Of how many consecutive terms only one meets a sample.
    std::int64_t termsPerSample() const;
};

/// A convolution as the sum itself, on the axes of a grid. It is all the work of `Method::Direct`. With the
/// other methods it *mends*: a NaN or an infinity spoils all results of a transform, so the threads that find
/// theirs spoiled sum them directly.
struct DirectSum {
    /// `problem` is the one that the grid's output is laid out for, and `kept` is the copy of its filter.
    DirectSum(const Problem& problem, const KeptTaps& kept, const Grid& grid);

    /// How many products a result adds up.
    double products() const;

    std::vector<SumAxis> axes;

    /// The operands. With `Problem::preparesInput`, the kept filter is `samples`, and the input is `taps`.
    ArrayView samples;
    ArrayView taps;

    double scale = 1;
    bool callScales = false;
    bool isReal = false;
    bool ignoresZeroTaps = false;

    /// Whether some products that `axes` lists may be no terms of the sum, since one operand has no term
    /// there.
    bool mayLackTerms = false;
};

/// Whether a problem's passes are direct sums, under this method. A filter of one tap needs none: it is the
/// multiply between transforms of length 1.
bool sumsDirectly(const Problem& problem, Method method);

/// The grid of a direct sum, which has a position for each output. Only its output view has a meaning.
Grid directGrid(Problem problem);

/// Whether the transforms of a problem should mend their results: its taps are kept, and some result of a
/// transform does not include all of that transform's samples.
bool needsMending(const Problem& problem);

} // namespace gpuconv::fusion
