#include "commands/commands.hpp"

#include "commands/open_device.hpp"
#include "support/progress_bar.hpp"
#include "support/refuse.hpp"

#include <gpuconv/convolution.hpp>

namespace gpuconv::cli {
namespace {

std::string plans(int count) {
    return fmt::format("{} plan{}", count, count == 1 ? "" : "s");
}

/// Empty if the tuning file had a plan already.
std::optional<TuningProgress> measure(const TuneOptions& options) {
    ProgressBar bar;
    std::optional<TuningProgress> last;
    auto tuning = TuningOptions().seconds(options.seconds).onProgress([&](const TuningProgress& progress) {
        last = progress;
        bar.show(progress.done,
                 fmt::format("{}, best {:.4g} ms", plans(progress.candidates), 1e3 * progress.bestSeconds));
    });
    if (options.memoryBytes) {
        tuning.memoryBytes(*options.memoryBytes);
    }
    if (options.again) {
        tuning.again();
    }
    const Convolution plan(openDevice(options.shapes.problem.device),
                           options.shapes.spec().callerWorkspace().effort(Effort::Measure, tuning));
    return last;
}

} // namespace

void runTune(const TuneOptions& options) {
    const std::optional<std::filesystem::path> file = tuningFile();
    if (!file) {
        refuse("there is no tuning file to keep plans in; set GPUCONV_TUNING to the path of one");
    }
    if (options.shapes.input.empty() && !options.importFile && !options.exportFile) {
        refuse("tune needs the shapes of an input and a kernel, or --import or --export");
    }

    if (options.importFile) {
        fmt::print("Imported {} into {}\n", plans(importTuning(*options.importFile)), file->string());
    }
    if (!options.shapes.input.empty()) {
        if (const std::optional<TuningProgress> result = measure(options)) {
            fmt::print("Timed {}. The estimate takes {:.4g} ms, {:.1f} % more than the best, which takes "
                       "{:.4g} ms.\n"
                       "Saved in {}\n",
                       plans(result->candidates), 1e3 * result->estimatedSeconds,
                       100 * (result->estimatedSeconds / result->bestSeconds - 1), 1e3 * result->bestSeconds,
                       file->string());
        } else {
            fmt::print("{} has a plan for this already; --again measures anew\n", file->string());
        }
    }
    if (options.exportFile) {
        fmt::print("Exported {} to {}\n", plans(exportTuning(*options.exportFile)),
                   options.exportFile->string());
    }
}

} // namespace gpuconv::cli
