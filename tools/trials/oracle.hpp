#pragma once

#include <gpuconv/convolution_spec.hpp>

#include <complex>
#include <functional>
#include <vector>

/// Convolution by its definition, in long double. It shares no code with the library.
namespace gpuconv::trials {

using Exact = std::complex<long double>;
using Index = std::vector<std::int64_t>;

std::int64_t elementsOf(const Shape& shape);

/// Visits the indices in row-major order.
void forEachIndex(const Shape& shape, const std::function<void(const Index&)>& visit);

/// Dense and row-major.
struct ExactArray {
    explicit ExactArray(Shape extents) : shape(std::move(extents)), values(elementsOf(shape)) {}

    Shape shape;
    std::vector<Exact> values;
};

struct Expected {
    ExactArray output;
    long double rms; ///< Of the full result, which the accuracy bound is relative to.
};

/// The unscaled discrete Fourier transform along the marked axes, whose lengths have no prime factor above 7.
using Transform = void (*)(ExactArray& array, const std::vector<bool>& axes, int sign);

/// Both arrays and `convolved` have the same rank. Small problems are summed directly; large ones go through
/// `transform`.
Expected expectedResult(const ExactArray& input, const ExactArray& kernel, const std::vector<bool>& convolved,
                        Mode mode, Transform transform);

} // namespace gpuconv::trials
