#include "commands/commands.hpp"

#include "commands/open_device.hpp"
#include "commands/pairing.hpp"
#include "commands/views.hpp"
#include "commands/warnings.hpp"
#include "files/formats.hpp"
#include "files/sound_blocks.hpp"
#include "support/print_lines.hpp"
#include "support/progress_bar.hpp"
#include "support/shapes.hpp"

#include <gpuconv/convolution.hpp>

#include <algorithm>

namespace gpuconv::cli {
namespace {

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

/// All about a convolution of two files but the input's values.
struct Job {
    Job(const ConvolveOptions& given, ArrayInfo inputInfo)
        : options(given), input(std::move(inputInfo)), kernel(readArray(options.kernel)),
          precision(std::max(precisionFor(input), precisionFor(kernel.info))),
          pairing(pair(input, kernel.info, options.problem.axes, options.problem.matrix)),
          result(fitToFile(
              resultInfo(input, kernel.info, pairing, spec(options.problem, pairing.input).outputShape()),
              options.output)) {
        kernel.values.convertTo(precision);
    }

    ConvolutionSpec spec(const ProblemOptions& problem, const Shape& inputShape) const {
        ConvolutionSpec spec = problem.specFor(elementType(input, precision), inputShape, pairing.kernel);
        spec.kernelType(elementType(kernel.info, precision));
        if (!pairing.axes.empty()) {
            spec.axes(pairing.axes);
        }
        if (pairing.matrixStrides) {
            spec.channelAxis(-1).kernelStrides(*pairing.matrixStrides);
        }
        return spec;
    }

    Convolution plan(const ConvolutionSpec& spec) const {
        Convolution convolution(openDevice(options.problem.device), spec);
        if (options.describe) {
            printLines(convolution.info().describe());
        }
        convolution.setKernel(viewOf(kernel.values, kernel.info));
        return convolution;
    }

    /// The numbers in a step along the result's first axis.
    std::int64_t numbersPerRow() const {
        return productOf(result.shape) / result.shape.front() * (result.isComplex ? 2 : 1);
    }

    void warn(std::int64_t nonFiniteInputs, const Clipping& clipping) const {
        warnOfSampleRates(input, kernel.info, result);
        if (!options.problem.matrix) {
            warnOfAxesWithoutTaps(pairing);
        }
        warnOfNonFinite(nonFiniteInputs, options.input);
        warnOfNonFinite(kernel.values.countNonFinite(), options.kernel);
        warnOfClipping(clipping, result);
    }

    const ConvolveOptions& options;
    ArrayInfo input;
    Array kernel;
    Precision precision;
    Pairing pairing;
    ArrayInfo result;
};

void convolveWhole(const Job& job, Values input) {
    Convolution convolution = job.plan(job.spec(job.options.problem, job.pairing.input));
    input.convertTo(job.precision);
    Array output{job.result, Values(job.precision, job.result.shape.front() * job.numbersPerRow())};
    convolution.apply(viewOf(input, job.input), viewOf(output.values, job.result));
    job.warn(input.countNonFinite(), writeArray(std::move(output), job.options.output));
}

/// The blocks whose valid parts make up the result. There are none if the sound is short, or if the
/// convolution is not just along its time.
std::optional<SoundBlocks::Layout> blocksOf(const Job& job) {
    const ProblemOptions& problem = job.options.problem;
    const Pairing& pairing = job.pairing;
    const auto rank = static_cast<int>(pairing.input.size());
    const Shape full =
        job.spec({.axes = problem.axes, .matrix = problem.matrix}, pairing.input).outputShape();
    if (std::ssize(full) != rank || (pairing.axes != std::vector{0} && pairing.axes != std::vector{-rank})) {
        return std::nullopt;
    }

    constexpr std::int64_t blockSamples = 1 << 20;
    const std::int64_t frames = pairing.input.front();
    const std::int64_t overlap = full.front() - frames;
    const std::int64_t length =
        std::max(blockSamples / std::max(job.input.channels(), job.numbersPerRow()), 4 * overlap + 1);
    if (frames <= length) {
        return std::nullopt;
    }

    const bool isCircular = problem.mode == Mode::Circular;
    std::int64_t origin = problem.mode == Mode::Same ? overlap / 2 : 0;
    if (problem.mode == Mode::Valid || (isCircular && problem.correlate)) {
        origin = overlap;
    }
    return SoundBlocks::Layout{.length = length,
                               .overlap = overlap,
                               .lead = overlap - origin,
                               .boundary =
                                   isCircular ? Boundary::Wrap : problem.boundary.value_or(Boundary::Zero)};
}

void convolveInBlocks(const Job& job, const SoundBlocks::Layout& layout) {
    ProblemOptions problem = job.options.problem;
    problem.mode = Mode::Valid;
    problem.boundary.reset();
    Shape block = job.pairing.input;
    block.front() = layout.length;
    Convolution convolution = job.plan(job.spec(problem, block));

    SoundBlocks blocks(job.options.input, job.precision, layout);
    ProgressBar bar(ProgressBar::OffTerminal::Nothing);
    const std::int64_t frames = job.result.shape.front();
    const std::int64_t step = layout.length - layout.overlap;
    std::int64_t done = 0;
    const auto nextPiece = [&]() -> std::optional<Values> {
        if (done >= frames) {
            bar.erase();
            return std::nullopt;
        }
        bar.show(static_cast<double>(done) / static_cast<double>(frames),
                 job.options.input.filename().string());
        Values piece(job.precision, step * job.numbersPerRow());
        convolution.apply(viewOf(blocks.next(), job.input), viewOf(piece, job.result));
        piece.resize(std::min(step, frames - done) * job.numbersPerRow());
        done += step;
        return piece;
    };
    const Clipping clipping = writePieces(job.result, nextPiece, job.options.output);
    job.warn(blocks.nonFinite(), clipping);
}

} // namespace

// A `Job` refuses all that can be refused before a device is opened.
void runConvolve(const ConvolveOptions& options) {
    if (!namesSound(options.input)) {
        Array input = readArray(options.input);
        convolveWhole(Job(options, input.info), std::move(input.values));
        return;
    }

    SoundReader sound(options.input);
    const Job job(options, sound.info());
    if (const std::optional<SoundBlocks::Layout> layout = blocksOf(job)) {
        convolveInBlocks(job, *layout);
    } else {
        convolveWhole(job, sound.read(sound.frames()));
    }
}

} // namespace gpuconv::cli
