#pragma once

#include <gpuconv/export.h>

#include <cstdint>
#include <optional>
#include <vector>

/// The taps of common small filters along one axis, as `scipy.ndimage` makes them. They are for convolving in
/// `Mode::Same`, and several make a `separable` kernel. `Real` is float or double.
///
/// Each function throws `InvalidArgument` for an argument out of range, and `LimitExceeded` past 2^24 taps.
namespace gpuconv::taps {

/// A Gaussian of standard deviation `sigma` whose taps sum to 1, or its derivative of this `order`. It has
/// 2 `radius` + 1 taps. The default radius is 4 `sigma`, rounded to nearest.
template <class Real = float>
GPUCONV_API std::vector<Real> gaussian(double sigma, int order = 0, std::optional<std::int64_t> radius = {});

/// The mean of `size` samples.
template <class Real = float>
GPUCONV_API std::vector<Real> box(std::int64_t size);

/// The central difference for a derivative on a grid of spacing 1: {1/2, 0, -1/2} for the first, and {1, -2,
/// 1} for the second. Its error falls with the power `accuracy` of the spacing, which must be even.
template <class Real = float>
GPUCONV_API std::vector<Real> derivative(int order = 1, int accuracy = 2);

} // namespace gpuconv::taps
