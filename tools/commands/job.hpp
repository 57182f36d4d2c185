#pragma once

#include "commands/pairing.hpp"
#include "commands/problem_options.hpp"
#include "commands/resampling.hpp"

#include <gpuconv/convolution.hpp>

#include <optional>

namespace gpuconv::cli {

/// All about a convolution of two files but the input's values. Making one refuses all that can be refused
/// before a device is opened.
struct Job {
    Job(ProblemOptions givenProblem, ArrayInfo givenInput, Array givenKernel);

    /// That of the input, unless float would spoil the taps.
    Precision neededPrecision() const;

    /// Whether only the input's first axis is convolved, and the result has no further axes.
    bool isAlongFirstAxis() const;

    /// The kernel's taps along that axis, and the place of the result among the full convolution's samples.
    std::int64_t tapsAlongFirstAxis() const;
    std::int64_t originAlongFirstAxis() const;

    /// The numbers in a step along the result's first axis.
    std::int64_t numbersPerRow() const;

    /// For the whole input.
    ConvolutionSpec spec(Precision precision) const;

    /// For the samples of the result that a block of `length` along the first axis gives by itself.
    ConvolutionSpec specOfBlock(Precision precision, std::int64_t length) const;

    /// Plans one of those, and sets the kernel.
    Convolution plan(const Device& device, const ConvolutionSpec& spec, Precision precision) const;

    ProblemOptions problem;
    ArrayInfo input;

    /// As it was read. If it is resampled, `pairing` has its new length without the margins.
    Array kernel;
    std::optional<Resampling> resampling;

    Pairing pairing;
    ArrayInfo result;

private:
    ConvolutionSpec specOf(const ProblemOptions& options, Precision precision, const Shape& inputShape,
                           const Shape& kernelShape) const;
    Shape kernelWithMargins() const;
};

} // namespace gpuconv::cli
