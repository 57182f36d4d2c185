#pragma once

#include "support/fail.hpp"

#include <gpuconv/ops.hpp>

#include <cmath>
#include <numbers>

/// Window functions such as Hann's, as expressions for a kernel or as numbers on the host.
namespace gpuconv::ops {

/// The weights of cos(0), cos(x), cos(2x) and so on in a window that is a sum of cosines. Throws
/// `InvalidArgument` for any other, such as Bartlett's.
inline std::vector<double> cosineWeights(Window shape) {
    switch (shape) {
        case Window::Hann: return {0.5, -0.5};
        case Window::Hamming: return {0.54, -0.46};
        case Window::Blackman: return {0.42, -0.5, 0.08};
        case Window::BlackmanHarris: return {0.35875, -0.48829, 0.14128, -0.01168};
        case Window::FlatTop: return {0.21557895, -0.41663158, 0.277263158, -0.083578947, 0.006947368};
        case Window::Bartlett: break;
    }
    fail(ErrorCode::InvalidArgument, "{} is not a window", static_cast<int>(shape));
}

/// A window's value at a phase that goes from 0 to 1 across it. `Real` is `Expr` or a floating-point type.
/// One cosine gives all the others, by Chebyshev's recurrence.
template <class Real>
Real windowAt(Window shape, const Real& phase) {
    using std::abs;
    using std::cos;
    if (shape == Window::Bartlett) {
        return 1 - abs(2 * phase - 1);
    }
    const Real first = cos(2 * std::numbers::pi * phase);
    Real before = first;
    Real cosine = 1;
    Real sum = 0;
    for (const double weight : cosineWeights(shape)) {
        sum = sum + weight * cosine;
        before = std::exchange(cosine, 2 * first * cosine - before);
    }
    return sum;
}

} // namespace gpuconv::ops
