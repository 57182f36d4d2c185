#include "commands/commands.hpp"

#include "commands/block_plan.hpp"
#include "commands/choose_tiling.hpp"
#include "commands/open_device.hpp"
#include "commands/warnings.hpp"
#include "files/block_joiner.hpp"
#include "files/blocks.hpp"
#include "files/formats.hpp"
#include "support/progress_bar.hpp"
#include "support/refuse.hpp"
#include "support/shapes.hpp"

#include <algorithm>

namespace gpuconv::cli {
namespace {

/// A sound has one long axis, so that small blocks overlap little. Other arrays may overlap along several.
std::int64_t defaultBlockSamples(const ArrayInfo& input) {
    return input.medium == Medium::Sound ? 1 << 20 : 1 << 24;
}

/// One attempt at the command, in one precision. It throws `Overflow` if that is too narrow.
struct Attempt {
    void run() {
        const BlockPlan plan(device, job, alpha, tiling, precision);
        const std::int64_t blocks = tiling.blockCount();
        if (options.describe) {
            if (blocks > 1) {
                fmt::print("blocks: {} of {}\n", blocks, formatShape(tiling.inputBlock()));
            }
            plan.describe();
        }
        warn(blocks == 1 ? writeWhole(plan) : writeInBlocks(plan));
    }

    Clipping writeWhole(const BlockPlan& plan) {
        Values values = convolve(plan, 0);
        return writeArray({result, std::move(values)}, options.output, options.excess);
    }

    Clipping writeInBlocks(const BlockPlan& plan) {
        ProgressBar bar(ProgressBar::OffTerminal::Nothing);
        const auto convolveAndShow = [&](std::int64_t number) {
            bar.show(static_cast<double>(number) / static_cast<double>(tiling.blockCount()),
                     options.input.filename().string());
            return convolve(plan, number);
        };
        BlockJoiner joiner(tiling, result.parts(), precision, options.output);
        return writePieces(
            result, [&] { return joiner.start(convolveAndShow); }, options.output, options.excess);
    }

    /// Blocks come in order, but may start again from the first.
    Values convolve(const BlockPlan& plan, std::int64_t number) {
        if (!input) {
            reopenInput();
        }
        Block block = readBlock(*input, tiling, number, precision);
        nonFiniteInputs = (number == 0 ? 0 : nonFiniteInputs) + block.nonFinite;

        // The output may be about to replace the input, which not every system allows while that is open.
        if (number + 1 == tiling.blockCount()) {
            input.reset();
        }
        return plan.apply(std::move(block.values));
    }

    void reopenInput() {
        input = openArray(options.input);
        if (productOf(input->info().shape) != productOf(tiling.input) ||
            input->info().isComplex != job.input.isComplex) {
            refuse("{} changed while it was read", options.input.string());
        }
    }

    void warn(const Clipping& clipping) const {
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
    const Job& job;
    const std::optional<AlphaPlane>& alpha;
    ArrayInfo result; ///< With its alpha.
    ArrayInfo stored; ///< The result, as its file will hold it.
    Tiling tiling;
    std::unique_ptr<ArrayReader> input;
    Device device;
    Precision precision;
    std::int64_t nonFiniteInputs = 0;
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
    std::unique_ptr<ArrayReader> file = openArray(options.input);
    ArrayInfo input = file->info();
    Array kernel =
        options.filter ? options.filter->kernelFor(input, options.problem) : readArray(options.kernel);
    readListsAsMeant(input, kernel.info, options.problem);
    if (!options.problem.matrix) {
        weighByOwnAlpha(kernel);
    }
    const std::optional<AlphaPlane> alpha = AlphaPlane::takeFrom(*file, input, kernel, options.problem);
    const Job job(options.problem, input, std::move(kernel));
    const ArrayInfo result = alpha ? alpha->joined(job.result) : job.result;
    const ArrayInfo stored = fitToFile(result, options.output);
    const Tiling tiling =
        chooseTiling(job, {.numbers = options.blockSamples.value_or(defaultBlockSamples(input)),
                           .channels = std::max(result.channels(), stored.channels()),
                           .hasAlpha = alpha.has_value(),
                           .isInputColumnMajor = file->isColumnMajor()});

    const Device device = openDevice(options.problem.device);
    const Precision precision = firstPrecision(options, job, device);
    Attempt attempt{options, job, alpha, result, stored, tiling, std::move(file), device, precision};
    const bool mayWiden = device.info().limits.float64 && !options.precision;
    if (mayWiden && alpha && alpha->gainsFromDouble()) {
        attempt.precision = Precision::Double;
    }

    // A spectrum is larger than its samples, so float may overflow on the way to a result that it could hold.
    for (;; attempt.precision = Precision::Double) {
        try {
            attempt.run();
            return;
        } catch (const Overflow&) {
            if (attempt.precision == Precision::Double || !mayWiden) {
                refuseOverflow(attempt);
            }
        }
    }
}

} // namespace gpuconv::cli
