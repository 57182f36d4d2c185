#include "commands/commands.hpp"

#include "commands/open_device.hpp"
#include "support/print_lines.hpp"

#include <gpuconv/convolution.hpp>

namespace gpuconv::cli {
namespace {

ConvolutionSpec specOf(const PlanOptions& options) {
    ConvolutionSpec spec = options.problem.specFor(options.type, options.input, options.kernel);
    if (options.kernelType) {
        spec.kernelType(*options.kernelType);
    }
    if (options.inPlace) {
        spec.inPlace();
    }
    return spec;
}

} // namespace

void runPlan(const PlanOptions& options) {
    const ConvolutionSpec spec = specOf(options);
    const PlanInfo plan = options.target.empty()
                              ? Convolution(openDevice(options.problem.device), spec).info()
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
