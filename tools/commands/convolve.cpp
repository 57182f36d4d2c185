#include "commands/commands.hpp"

#include "commands/open_device.hpp"
#include "commands/pairing.hpp"
#include "files/formats.hpp"
#include "support/print_lines.hpp"
#include "support/shapes.hpp"
#include "support/warn.hpp"

#include <gpuconv/convolution.hpp>

#include <algorithm>
#include <cmath>

namespace gpuconv::cli {
namespace {

/// Double in gives double; all else is computed in float.
Precision precisionFor(const ArrayInfo& input, const ArrayInfo& kernel) {
    const auto isDouble = [](Encoding encoding) { return !encoding.isInteger() && encoding.bits > 32; };
    return isDouble(input.encoding) || isDouble(kernel.encoding) ? Precision::Double : Precision::Single;
}

Type elementType(const ArrayInfo& array, Precision precision) {
    if (array.isComplex) {
        return precision == Precision::Single ? Type::ComplexFloat32 : Type::ComplexFloat64;
    }
    return precision == Precision::Single ? Type::Float32 : Type::Float64;
}

View viewOf(Array& array, Precision precision) {
    array.values.convertTo(precision);
    return array.values.visit([&](auto& numbers) {
        return View(numbers.data(), elementType(array.info, precision), productOf(array.info.shape));
    });
}

/// The result is the same kind of thing as the input.
ArrayInfo resultInfo(const ArrayInfo& input, const ArrayInfo& kernel, const Pairing& pairing, Shape shape) {
    const bool isMixedDown = pairing.matrixStrides && shape.back() == 1;
    if (isMixedDown) {
        shape.pop_back();
    }
    return {.shape = std::move(shape),
            .medium = input.medium,
            .hasChannels = pairing.hasChannels && !isMixedDown,
            .isComplex = input.isComplex || kernel.isComplex,
            .encoding = input.encoding,
            .sampleRate = input.sampleRate != 0 ? input.sampleRate : kernel.sampleRate};
}

void warnOfSampleRates(const ArrayInfo& input, const ArrayInfo& kernel, const ArrayInfo& output) {
    if (input.sampleRate != 0 && kernel.sampleRate != 0 && input.sampleRate != kernel.sampleRate) {
        warn("the sample rates differ: the input has {} Hz and the kernel {} Hz; nothing is resampled",
             input.sampleRate, kernel.sampleRate);
    }
    if (input.sampleRate == 0 && kernel.sampleRate == 0 && output.sampleRate != 0) {
        warn("neither the input nor the kernel has a sample rate; the output gets {} Hz", output.sampleRate);
    }
}

/// With `--axes 0,1`, a 3 x 3 kernel fits a plain array of rows by columns by 3, but not as one might hope.
void warnOfAxesWithoutTaps(const Pairing& pairing) {
    const auto kernelRank = std::ssize(pairing.kernel);
    const auto rank = std::max(std::ssize(pairing.input), kernelRank);
    for (const int axis : pairing.axes) {
        if ((axis < 0 ? axis : axis - rank) < -kernelRank) {
            warn("shapes align from the right, so the kernel ({}) has a single tap along axis {}",
                 formatShape(pairing.kernel), axis);
        }
    }
}

void warnOfNonFinite(const Array& array, const std::filesystem::path& path) {
    const auto count = array.values.visit([](const auto& numbers) {
        return std::ranges::count_if(numbers, [](auto number) { return !std::isfinite(number); });
    });
    if (count > 0) {
        warn("{} has NaN or infinite values ({}); a transform can spread each along all convolved axes",
             path.string(), count);
    }
}

void warnOfClipping(const Clipping& clipping, const ArrayInfo& output) {
    if (clipping.count > 0) {
        warn("clipped {} of {} samples to the {}-bit range of {} to {}: the result runs from {:.6g} to "
             "{:.6g}; "
             "scale the kernel, or write .npy",
             clipping.count, productOf(output.shape), output.encoding.bits, clipping.allowed.lowest,
             clipping.allowed.highest, clipping.found.lowest, clipping.found.highest);
    }
}

} // namespace

void runConvolve(const ConvolveOptions& options) {
    Array input = readArray(options.input);
    Array kernel = readArray(options.kernel);

    const Precision precision = precisionFor(input.info, kernel.info);
    const Pairing pairing = pair(input.info, kernel.info, options.problem.axes, options.problem.matrix);
    ConvolutionSpec spec =
        options.problem.specFor(elementType(input.info, precision), pairing.input, pairing.kernel);
    spec.kernelType(elementType(kernel.info, precision));
    if (!pairing.axes.empty()) {
        spec.axes(pairing.axes);
    }
    if (pairing.matrixStrides) {
        spec.channelAxis(-1).kernelStrides(*pairing.matrixStrides);
    }

    // All that can be refused is refused before a device is opened.
    const ArrayInfo result =
        fitToFile(resultInfo(input.info, kernel.info, pairing, spec.outputShape()), options.output);
    Convolution convolution(openDevice(options.problem.device), spec);
    if (options.describe) {
        printLines(convolution.info().describe());
    }

    Array output{result, Values(precision, productOf(result.shape) * (result.isComplex ? 2 : 1))};
    convolution.setKernel(viewOf(kernel, precision))
        .apply(viewOf(input, precision), viewOf(output, precision));
    const Clipping clipping = writeArray(std::move(output), options.output);

    warnOfSampleRates(input.info, kernel.info, result);
    if (!options.problem.matrix) {
        warnOfAxesWithoutTaps(pairing);
    }
    warnOfNonFinite(input, options.input);
    warnOfNonFinite(kernel, options.kernel);
    warnOfClipping(clipping, result);
}

} // namespace gpuconv::cli
