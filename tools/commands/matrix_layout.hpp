#pragma once

#include "files/array.hpp"

#include <gpuconv/convolution_spec.hpp>

namespace gpuconv::cli {

/// Where the entries and the taps of a matrix kernel lie in its file.
struct MatrixLayout {
    Shape entries; ///< O by C, or the length of a triangle.
    Strides entryStrides;
    Shape taps; ///< Of one entry; empty if that is a plain number. They are row-major.
    std::int64_t tapStride = 1;
};

/// A plain array starts with its entries, and a sound or an image has them as channels. A kernel that does
/// not fit the input's channels, time or space is refused.
MatrixLayout matrixLayout(const ArrayInfo& input, const ArrayInfo& kernel, Matrix form);

} // namespace gpuconv::cli
