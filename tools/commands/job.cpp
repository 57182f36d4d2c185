#include "commands/job.hpp"

#include "commands/views.hpp"
#include "support/refuse.hpp"
#include "support/shapes.hpp"

#include <algorithm>
#include <cmath>

namespace gpuconv::cli {
namespace {

/// A hyperstack of single slices gets an axis for them, along which a kernel of three axes can lie.
bool addDepthAxis(ArrayInfo& array) {
    Stack& stack = array.image.stack;
    if (!stack.isHyperstack() || stack.hasDepth()) {
        return false;
    }
    stack.axes.insert(stack.depthPlace, 1, 'Z');
    array.shape.insert(array.shape.begin() + static_cast<std::ptrdiff_t>(stack.depthPlace), 1);
    return true;
}

void removeSingleDepth(ArrayInfo& array) {
    Stack& stack = array.image.stack;
    if (stack.hasDepth() && array.shape[stack.depthPlace] == 1) {
        stack.axes.erase(stack.depthPlace, 1);
        array.shape.erase(array.shape.begin() + static_cast<std::ptrdiff_t>(stack.depthPlace));
    }
}

/// The result is the same kind of thing as the input, and keeps what the input says of the axes and channels
/// that it still has.
ArrayInfo resultInfo(const ArrayInfo& input, const ArrayInfo& kernel, const Pairing& pairing, Shape shape) {
    const bool isMixedDown = pairing.matrixStrides && shape.back() == 1;
    if (isMixedDown) {
        shape.pop_back();
    }
    ArrayInfo result = input;
    result.shape = std::move(shape);
    result.hasChannels = pairing.hasChannels && !isMixedDown;
    result.isComplex = input.isComplex || kernel.isComplex;
    result.sampleRate = input.sampleRate != 0 ? input.sampleRate : kernel.sampleRate;

    if (result.channels() != input.channels()) {
        const bool hasKernelChannels = !pairing.matrixStrides && result.channels() == kernel.channels();
        result.speakers = hasKernelChannels ? kernel.speakers : Speakers{};
        result.image.colours.reset();
    }
    if (result.signalRank() != input.signalRank()) {
        Stack& stack = result.image.stack;
        if (stack.isHyperstack() || result.signalRank() != 3) {
            stack = {};
        } else {
            stack.axes = "Z";
        }
    }
    return result;
}

} // namespace

Job::Job(ProblemOptions givenProblem, ArrayInfo givenInput, Array givenKernel)
    : problem(std::move(givenProblem)), input(std::move(givenInput)), kernel(std::move(givenKernel)) {
    bool hasAddedDepth = false;
    if (problem.axes.empty()) {
        hasAddedDepth = addDepthAxis(input);
        addDepthAxis(kernel.info);
    }

    ArrayInfo taps = kernel.info;
    if (input.sampleRate != 0 && taps.sampleRate != 0 && input.sampleRate != taps.sampleRate) {
        taps.shape.front() = resampling.emplace(taps, input.sampleRate).taps();
    }
    pairing = pair(input, taps, problem.axes, problem.matrix);
    result = resultInfo(input, taps, pairing,
                        specOf(problem, Precision::Single, pairing.input, pairing.kernel).outputShape());
    if (hasAddedDepth) {
        removeSingleDepth(result);
    }
    if (resampling && !isAlongFirstAxis()) {
        refuse(
            "the input has {} Hz and the kernel {} Hz, so the kernel is resampled, and --axes can only be 0",
            input.sampleRate, taps.sampleRate);
    }
}

Precision Job::neededPrecision() const {
    // NumPy saves any kernel in 64 bits, which is no reason to compute in double. Whole taps should stay
    // exact, though, and real ones must not vanish.
    const auto isSpoiltByFloat = [](const auto& taps) {
        const auto isWhole = [](double tap) { return tap == std::floor(tap) && std::abs(tap) <= 0x1p53; };
        const auto isTiny = [](double tap) { return std::abs(tap) < 1e-30; };
        return std::ranges::all_of(taps, isWhole) || std::ranges::all_of(taps, isTiny);
    };
    const bool tapsNeedDouble = !kernel.values.fitInFloat() && kernel.values.visit(isSpoiltByFloat);
    return tapsNeedDouble ? Precision::Double : input.encoding.exactPrecision();
}

bool Job::isAlongFirstAxis() const {
    const auto rank = static_cast<int>(pairing.input.size());
    const int entryAxes = problem.matrix == Matrix::Full ? 1 : 0;
    return std::ssize(pairing.kernel) - entryAxes == rank &&
           (pairing.axes == std::vector{0} || pairing.axes == std::vector{-rank});
}

std::int64_t Job::originOf(std::int64_t samples, std::int64_t taps) const {
    const std::int64_t margin = resampling ? resampling->margin() : 0;
    switch (problem.mode) {
        case Mode::Same: return margin + (taps - 1) / 2;
        case Mode::Valid: return margin + std::min(samples, taps) - 1;
        case Mode::Circular: return margin + (problem.correlate ? taps - 1 : 0);
        default: return margin;
    }
}

std::vector<Job::Axis> Job::axes() const {
    const Shape shape = specOf(problem, Precision::Single, pairing.input, pairing.kernel).outputShape();
    const auto rank = std::ssize(shape);

    // The entries of a matrix come first or last in the kernel. They stand for one axis, that of the
    // channels.
    Shape taps = pairing.kernel;
    if (problem.matrix == Matrix::Full) {
        taps.erase(pairing.matrixStrides ? taps.end() - 1 : taps.begin());
    }
    const std::int64_t firstOfKernel = rank - std::ssize(taps);
    const std::int64_t channelAxis = pairing.matrixStrides ? rank - 1 : firstOfKernel;
    taps.insert(taps.begin(), firstOfKernel, 1);
    Shape samples = pairing.input;
    samples.insert(samples.begin(), shape.size() - samples.size(), 1);

    std::vector<Axis> axes;
    for (std::int64_t place = 0; place < rank; ++place) {
        const auto isHere = [&](int named) { return named == place || named == place - rank; };
        Axis& axis = axes.emplace_back(Axis{.input = samples[place], .result = shape[place]});
        if (problem.matrix && place == channelAxis) {
            axis.mayBeCut = false;
        } else if (pairing.axes.empty() ? place >= firstOfKernel
                                        : std::ranges::any_of(pairing.axes, isHere)) {
            axis.taps = resampling ? resampling->length() : taps[place];
            axis.origin = originOf(samples[place], taps[place]);
        } else {
            axis.mayBeCut = taps[place] == 1;
        }
    }
    return axes;
}

ConvolutionSpec Job::specOfBlock(Precision precision, const Tiling& tiling) const {
    // A block holds the boundary of each cut axis, so the result is its valid part along those.
    Shape block = pairing.input;
    std::vector<int> overlapping;
    for (int axis = -static_cast<int>(block.size()); axis < 0; ++axis) {
        if (const std::optional<Cut>& cut = tiling.cuts.end()[axis]) {
            block.end()[axis] = cut->length;
            if (cut->overlap > 0) {
                overlapping.push_back(axis);
            }
        }
    }
    ConvolutionSpec spec = specOf(problem, precision, block, kernelWithMargins());
    for (const int axis : overlapping) {
        spec.mode(axis, Mode::Valid).boundary(axis, Boundary::Zero);
    }
    if (resampling && overlapping.empty()) {
        // The margins must neither delay the result nor lengthen it. A correlation counts taps from their
        // end.
        const Axis time = axes().front();
        spec.origin(pairing.axes.front(), problem.correlate ? time.taps - 1 - time.origin : time.origin);
        spec.window(pairing.axes.front(), 0, time.result);
    }
    return spec;
}

Convolution Job::plan(const Device& device, const ConvolutionSpec& spec, Precision precision) const {
    Convolution convolution(device, spec);
    Values taps = kernel.values;
    taps.convertTo(precision);
    if (resampling) {
        taps = resampling->apply(device, taps);
    }
    convolution.setKernel(viewOf(taps, kernel.info));
    return convolution;
}

ConvolutionSpec Job::specOf(const ProblemOptions& options, Precision precision, const Shape& inputShape,
                            const Shape& kernelShape) const {
    ConvolutionSpec spec = options.specFor(elementType(input, precision), inputShape, kernelShape);
    spec.kernelType(elementType(kernel.info, precision));
    if (!pairing.axes.empty()) {
        spec.axes(pairing.axes);
    }
    if (kernel.isSeparable) {
        spec.separable();
    }
    if (pairing.matrixStrides) {
        spec.channelAxis(-1).kernelStrides(*pairing.matrixStrides);
    }
    return spec;
}

Shape Job::kernelWithMargins() const {
    Shape shape = pairing.kernel;
    if (resampling) {
        shape.front() = resampling->length();
    }
    return shape;
}

} // namespace gpuconv::cli
