#pragma once

#include "trials/problem.hpp"

namespace gpuconv::trials {

struct Expected {
    ExactArray output;

    /// What the accuracy bound is relative to: the RMS of the full result, or that which unrelated operands
    /// of the same size would give, if cancellation leaves less.
    long double rms;

    /// Whether an output that is NaN here may be finite. An odd kernel is 0 at lag 0, and transforms skip
    /// that tap.
    bool mayBeFinite = false;
};

/// The input at these positions along the convolved axes, inside it or not.
ExactArray extended(const Problem& problem, const ExactArray& input, const std::vector<Range>& positions);

/// The transpose of `extended`: each value is added to the sample that its position repeats.
ExactArray foldedBack(const Problem& problem, const ExactArray& values, const std::vector<Range>& positions);

/// The whole matrix, with a tap for each of the problem's `delays`.
ExactArray delayedMatrix(const Problem& problem, const ExactArray& kernel);

// All arrays have the problem's shapes.

Expected expectedResult(const Problem& problem, const ExactArray& input, const ExactArray& kernel,
                        Transform transform);

/// The conjugate transpose of the map from input to output.
Expected expectedInputAdjoint(const Problem& problem, const ExactArray& output, const ExactArray& kernel,
                              Transform transform);

/// The gradient of `Re <output, result>` with respect to the kernel, which may not be a triangle.
Expected expectedKernelAdjoint(const Problem& problem, const ExactArray& output, const ExactArray& input,
                               Transform transform);

} // namespace gpuconv::trials
