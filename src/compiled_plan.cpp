#include "compiled_plan.hpp"

#include <algorithm>

namespace gpuconv {
namespace {

using detail::Access;

/// Limits that rule out a plan's largest kernels. A driver does not say which resource it lacked, so all
/// shrink.
DeviceLimits below(const fusion::Plan& plan, DeviceLimits limits) {
    std::int64_t threads = 0;
    std::int64_t sharedBytes = 0;
    for (const fusion::Pass& pass : plan.apply) {
        threads = std::max<std::int64_t>(threads, pass.threads);
        sharedBytes = std::max(sharedBytes, pass.sharedCells() * sizeOf(pass.type));
    }
    limits.threads = threads / 2;
    limits.sharedBytes = sharedBytes * 3 / 4;
    limits.registers = limits.registers * 3 / 4;
    return limits;
}

} // namespace

CompiledPlan::Compiled CompiledPlan::compile(const Device& device, const CheckedSpec& spec) {
    for (Target target = Access::state(device).target;;) {
        const PlanInfo info = planWithinMemory(spec, target);
        const fusion::Plan& plan = Access::state(info).plan;
        try {
            return {info, runtime::Executable(Access::state(device).open, plan, target.dialect)};
        } catch (const backend::KernelRejected&) {
            target.limits = below(plan, target.limits);
            if (target.limits.threads == 0) {
                throw;
            }
        }
    }
}

CompiledPlan::CompiledPlan(const Device& device, const CheckedSpec& spec)
    : device_(device), compiled_(compile(device, spec)) {
    if (const std::int64_t bytes = info().workspaceBytes(); bytes > 0 && !spec.callerWorkspace) {
        workspace_ = Buffer(device, Type::Float32, bytes / sizeOf(Type::Float32)).subview(0);
    }
}

void CompiledPlan::prepare(backend::Queue& queue, const ConstView& taps) const {
    compiled_.executable.prepare(queue, Access::binding(taps));
}

void CompiledPlan::apply(backend::Queue& queue, const ConstView& input, const View& output,
                         const std::optional<View>& workspace, std::int64_t items) const {
    runtime::Operands operands{Access::binding(input), Access::binding(output), {}, items};
    if (const std::optional<View>& chosen = workspace ? workspace : workspace_;
        chosen && info().workspaceBytes() > 0) {
        operands.workspace = Access::binding(*chosen);
    }
    compiled_.executable.apply(queue, operands);
}

} // namespace gpuconv
