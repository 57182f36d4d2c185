#include "commands/commands.hpp"

#include "commands/open_device.hpp"
#include "support/print_lines.hpp"

#include <gpuconv/convolution.hpp>

namespace gpuconv::cli {

void runPlan(const PlanOptions& options) {
    const ConvolutionSpec spec = options.shapes.spec();
    const PlanInfo plan = options.target.empty()
                              ? Convolution(openDevice(options.shapes.problem.device), spec).info()
                              : planFor(options.target, spec);

    if (options.only != PlanPart::Source) {
        printLines(plan.describe());
    }
    if (!options.only) {
        printLines("");
    }
    if (options.only != PlanPart::Passes) {
        printLines(plan.source());
    }
}

} // namespace gpuconv::cli
