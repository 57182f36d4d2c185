#include "commands/commands.hpp"

#include "commands/alpha.hpp"
#include "commands/job.hpp"
#include "commands/open_device.hpp"
#include "commands/views.hpp"
#include "commands/warnings.hpp"
#include "files/formats.hpp"
#include "files/sound/sound_blocks.hpp"
#include "support/print_lines.hpp"
#include "support/progress_bar.hpp"
#include "support/refuse.hpp"

#include <algorithm>

namespace gpuconv::cli {
namespace {

/// Finite operands have given a result that is not finite.
class Overflow : public std::exception {};

/// The blocks whose valid parts make up the result. There are none if the input is no long sound, or if the
/// convolution is not just along its time.
std::optional<SoundBlocks::Layout> blocksOf(const Job& job) {
    if (job.input.medium != Medium::Sound || !job.isAlongFirstAxis()) {
        return std::nullopt;
    }
    constexpr std::int64_t blockSamples = 1 << 20;
    const std::int64_t overlap = job.tapsAlongFirstAxis() - 1;
    const std::int64_t length =
        std::max(blockSamples / std::max(job.input.channels(), job.numbersPerRow()), 4 * overlap + 1);
    if (job.pairing.input.front() <= length) {
        return std::nullopt;
    }
    const bool isCircular = job.problem.mode == Mode::Circular;
    return SoundBlocks::Layout{.length = length,
                               .overlap = overlap,
                               .lead = overlap - job.originAlongFirstAxis(),
                               .boundary = isCircular ? Boundary::Wrap
                                                      : job.problem.boundary.value_or(Boundary::Zero)};
}

/// One attempt at the command, in one precision. It throws `Overflow` if that is too narrow.
struct Attempt {
    Convolution plan(const Job& job, const ConvolutionSpec& spec) const {
        Convolution convolution = job.plan(device, spec, precision);
        if (options.describe) {
            printLines(convolution.info().describe());
        }
        return convolution;
    }

    Values apply(const Job& job, const Convolution& convolution, const Values& input,
                 std::int64_t rows) const {
        Values output(precision, rows * job.numbersPerRow());
        convolution.apply(viewOf(input, job.input), viewOf(output, job.result));
        if (output.countNonFinite() > 0 && input.countNonFinite() == 0 &&
            job.kernel.values.countNonFinite() == 0) {
            throw Overflow();
        }
        return output;
    }

    Values applyToWhole(const Job& job, Values& input) const {
        input.convertTo(precision);
        return apply(job, plan(job, job.spec(precision)), input, job.result.shape.front());
    }

    void convolveWhole(const Job& job, Values& input, const std::optional<AlphaPlane>& alpha) const {
        Array output{job.result, applyToWhole(job, input)};
        if (alpha) {
            std::optional<Values> opacities;
            if (!alpha->isOpaque()) {
                opacities = alpha->opacities();
                opacities = applyToWhole(alpha->jobBeside(job), *opacities);
            }
            output.info = alpha->joined(job.result);
            output.values = alpha->joined(output.info, output.values, opacities);
        }
        warn(job, input.countNonFinite(), writeArray(output, options.output, options.excess));
    }

    void convolveInBlocks(const Job& job, const SoundBlocks::Layout& layout) const {
        const Convolution convolution = plan(job, job.specOfBlock(precision, layout.length));
        const std::int64_t frames = job.result.shape.front();
        const std::int64_t step = layout.length - layout.overlap;

        ProgressBar bar(ProgressBar::OffTerminal::Nothing);
        std::unique_ptr<SoundBlocks> blocks;
        std::int64_t done = 0;
        const auto nextPiece = [&]() -> std::optional<Values> {
            if (done >= frames) {
                bar.erase();
                return std::nullopt;
            }
            bar.show(static_cast<double>(done) / static_cast<double>(frames),
                     options.input.filename().string());
            Values piece = apply(job, convolution, blocks->next(), step);
            piece.resize(std::min(step, frames - done) * job.numbersPerRow());
            done += step;
            return piece;
        };
        const auto start = [&]() -> Pieces {
            blocks = std::make_unique<SoundBlocks>(options.input, precision, layout);
            done = 0;
            return nextPiece;
        };
        const Clipping clipping = writePieces(job.result, start, options.output, options.excess);
        warn(job, blocks->nonFinite(), clipping);
    }

    void warn(const Job& job, std::int64_t nonFiniteInputs, const Clipping& clipping) const {
        warnOfMissingSampleRate(job.result, stored);
        if (!job.problem.matrix) {
            warnOfAxesWithoutTaps(job.pairing);
        }
        warnOfNonFinite(nonFiniteInputs, options.input);
        warnOfNonFinite(job.kernel.values.countNonFinite(), options.kernel);
        if (options.excess != Excess::Clip) {
            warnOfClipping(clipping, stored);
        }
    }

    const ConvolveOptions& options;
    ArrayInfo stored; ///< The result, as its file will hold it.
    Device device;
    Precision precision;
};

Precision firstPrecision(const ConvolveOptions& options, const Job& job, const Device& device) {
    const Precision precision = options.precision.value_or(job.neededPrecision());
    if (precision == Precision::Double && !device.info().limits.float64) {
        refuse("{} double, and {} has no fp64; give --precision single, or another --device",
               options.precision ? "the precision is" : "to lose none of their digits, these files need",
               device.info().id);
    }
    return precision;
}

[[noreturn]] void refuseOverflow(const Attempt& attempt) {
    if (attempt.precision == Precision::Double) {
        refuse("the convolution overflows double; scale the input or the kernel down");
    }
    refuse("the convolution overflows float, and {}; scale the input or the kernel down",
           attempt.options.precision ? "--precision is single" : "the device has no double");
}

} // namespace

void runConvolve(const ConvolveOptions& options) {
    // The samples of a sound are read later, as they may go through in blocks.
    std::optional<SoundReader> sound;
    Array input = namesSound(options.input)
                      ? Array{sound.emplace(options.input).info(), Values(Precision::Single, 0)}
                      : readArray(options.input);
    Array kernel = readArray(options.kernel);
    readListsAsMeant(input.info, kernel.info, options.problem);
    if (!options.problem.matrix) {
        weighByOwnAlpha(kernel);
    }
    const std::optional<AlphaPlane> alpha = AlphaPlane::takeFrom(input, kernel, options.problem);
    const Job job(options.problem, input.info, std::move(kernel));
    ArrayInfo stored = fitToFile(alpha ? alpha->joined(job.result) : job.result, options.output);

    const std::optional<SoundBlocks::Layout> layout = blocksOf(job);
    if (sound && !layout) {
        input.values = sound->read(sound->frames());
    }

    const Device device = openDevice(options.problem.device);
    Attempt attempt{options, std::move(stored), device, firstPrecision(options, job, device)};
    const bool mayWiden = device.info().limits.float64 && !options.precision;
    if (mayWiden && alpha && alpha->gainsFromDouble()) {
        attempt.precision = Precision::Double;
    }

    // A spectrum is larger than its samples, so float may overflow on the way to a result that it could hold.
    for (;; attempt.precision = Precision::Double) {
        try {
            if (layout) {
                attempt.convolveInBlocks(job, *layout);
            } else {
                attempt.convolveWhole(job, input.values, alpha);
            }
            return;
        } catch (const Overflow&) {
            if (attempt.precision == Precision::Double || !mayWiden) {
                refuseOverflow(attempt);
            }
        }
    }
}

} // namespace gpuconv::cli
