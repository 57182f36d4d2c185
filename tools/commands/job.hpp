#pragma once

#include "commands/pairing.hpp"
#include "commands/problem_options.hpp"
#include "commands/resampling.hpp"
#include "files/tiling.hpp"

#include <gpuconv/convolution.hpp>

#include <optional>

namespace gpuconv::cli {

/// All about a convolution of two files but the input's values. Making one refuses all that can be refused
/// before a device is opened.
struct Job {
    Job(ProblemOptions givenProblem, ArrayInfo givenInput, Array givenKernel);

    /// That of the input, unless float would spoil the taps.
    Precision neededPrecision() const;

    /// An axis of the result as the library sees it, which is with all those of extent 1.
    struct Axis {
        std::int64_t input = 1;
        std::int64_t result = 1;
        std::int64_t taps = 1;   ///< 1 if the axis is not convolved.
        std::int64_t origin = 0; ///< The place of the result among the full convolution's samples.

        /// Every part of the axis meets the same taps, unlike the channels of a matrix or a bank of kernels.
        bool mayBeCut = true;
    };
    std::vector<Axis> axes() const;

    /// For the part of the result that one block gives by itself.
    ConvolutionSpec specOfBlock(Precision precision, const Tiling& tiling) const;

    /// Plans that, and sets the kernel.
    Convolution plan(const Device& device, const ConvolutionSpec& spec, Precision precision) const;

    ProblemOptions problem;
    ArrayInfo input;

    /// As it was read. If it is resampled, `pairing` has its new length without the margins.
    Array kernel;
    std::optional<Resampling> resampling;

    Pairing pairing;
    ArrayInfo result;

private:
    /// Whether only the input's first axis is convolved, and the result has no further axes.
    bool isAlongFirstAxis() const;

    /// `Axis::origin` of a convolved axis. `taps` are without the margins of a resampled kernel.
    std::int64_t originOf(std::int64_t samples, std::int64_t taps) const;

    ConvolutionSpec specOf(const ProblemOptions& options, Precision precision, const Shape& inputShape,
                           const Shape& kernelShape) const;
    Shape kernelWithMargins() const;
};

} // namespace gpuconv::cli
