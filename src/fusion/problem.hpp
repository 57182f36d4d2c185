#pragma once

#include "support/element_type.hpp"

#include <cstdint>
#include <vector>

namespace gpuconv::fusion {

/// How an array runs along one axis.
struct Extent {
    std::int64_t count = 1;
    std::int64_t stride = 0; ///< 0 if `count` is 1, so that the array broadcasts.

    bool operator==(const Extent&) const = default;
};

/// Along a convolved axis, y[i] = sum_j h[j] x[i + start - j]. Any other axis is a batch.
struct Axis {
    Extent input;
    Extent kernel;
    Extent output;
    bool convolved = false;
    bool periodic = false; ///< Else x is zero outside the input.
    std::int64_t start = 0;
    int label = 0; ///< Its number in the spec, for descriptions.

    /// Positive on the batch axis that a call may shorten: its positions for each item of the spec's first
    /// axis.
    std::int64_t perItem = 0;

    bool operator==(const Axis&) const = default;
};

/// A valid convolution, free of modes and defaults.
struct Problem {
    std::vector<Axis> axes; ///< From the outermost in memory. At least one is convolved.
    Type inputType = Type::Float32;
    Type kernelType = Type::Float32;
    Type outputType = Type::Float32;
    double scale = 1;
    bool inPlace = false;

    bool isReal() const { return !isComplex(inputType) && !isComplex(kernelType); }

    /// The type of spectra and of arithmetic.
    Type workingType() const {
        const bool wide = isDouble(inputType) || isDouble(kernelType) || isDouble(outputType);
        return wide ? Type::ComplexFloat64 : Type::ComplexFloat32;
    }

    bool operator==(const Problem&) const = default;
};

/// The same problem in the form that plans best: an axis with a single tap is a batch, the axes are in memory
/// order, and batch axes that run on from each other are one.
Problem simplified(Problem problem);

} // namespace gpuconv::fusion
