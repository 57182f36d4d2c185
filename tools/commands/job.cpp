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

std::int64_t Job::tapsAlongFirstAxis() const {
    return kernelWithMargins().front();
}

std::int64_t Job::originAlongFirstAxis() const {
    const std::int64_t taps = pairing.kernel.front();
    const std::int64_t margin = resampling ? resampling->margin() : 0;
    switch (problem.mode) {
        case Mode::Same: return margin + (taps - 1) / 2;
        case Mode::Valid: return margin + std::min(pairing.input.front(), taps) - 1;
        case Mode::Circular: return margin + (problem.correlate ? taps - 1 : 0);
        default: return margin;
    }
}

std::int64_t Job::numbersPerRow() const {
    return productOf(result.shape) / result.shape.front() * (result.isComplex ? 2 : 1);
}

ConvolutionSpec Job::spec(Precision precision) const {
    ConvolutionSpec whole = specOf(problem, precision, pairing.input, kernelWithMargins());
    if (resampling) {
        // The margins must neither delay the result nor lengthen it. A correlation counts taps from their
        // end.
        const std::int64_t origin = originAlongFirstAxis();
        whole.origin(pairing.axes.front(), problem.correlate ? tapsAlongFirstAxis() - 1 - origin : origin);
        whole.window(pairing.axes.front(), 0, result.shape.front());
    }
    return whole;
}

ConvolutionSpec Job::specOfBlock(Precision precision, std::int64_t length) const {
    ProblemOptions valid = problem;
    valid.mode = Mode::Valid;
    valid.boundary.reset();
    Shape block = pairing.input;
    block.front() = length;
    return specOf(valid, precision, block, kernelWithMargins());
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
