#include "commands/block_plan.hpp"

#include "commands/views.hpp"
#include "support/print_lines.hpp"
#include "support/shapes.hpp"

namespace gpuconv::cli {

BlockPlan::Part::Part(const Device& device, const Job& job, const Tiling& tiling, Precision precision)
    : input(job.input), result(job.result), hasFiniteTaps(job.kernel.values.countNonFinite() == 0),
      spec(job.specOfBlock(precision, tiling)), convolution(job.plan(device, spec, precision)) {}

Values BlockPlan::Part::apply(const Values& block) const {
    Values output(block.precision(), productOf(spec.outputShape()) * result.parts());
    convolution.apply(viewOf(block, input), viewOf(output, result));
    if (hasFiniteTaps && output.countNonFinite() > 0 && block.countNonFinite() == 0) {
        throw Overflow();
    }
    return output;
}

BlockPlan::BlockPlan(const Device& device, const Job& job, const std::optional<AlphaPlane>& alpha,
                     const Tiling& tiling, Precision precision)
    : alpha_(alpha), colours_(device, job, tiling, precision) {
    if (alpha && !alpha->isOpaque()) {
        opacities_.emplace(device, alpha->jobBeside(job), tiling, precision);
    }
}

void BlockPlan::describe() const {
    printLines(colours_.convolution.info().describe());
    if (opacities_) {
        printLines(opacities_->convolution.info().describe());
    }
}

Values BlockPlan::apply(Values block) const {
    if (!alpha_) {
        return colours_.apply(block);
    }
    Values opacities = alpha_->separate(block);
    opacities.convertTo(block.precision());
    return alpha_->joined(alpha_->joined(colours_.result), colours_.apply(block),
                          opacities_ ? std::optional(opacities_->apply(opacities)) : std::nullopt);
}

} // namespace gpuconv::cli
