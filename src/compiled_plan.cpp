#include "compiled_plan.hpp"

#include "fusion/lowering.hpp"

#include <algorithm>

namespace gpuconv {
namespace {

using detail::Access;
using fusion::Slot;

/// Limits that rule out a plan's largest kernels. A driver does not say which resource it lacked, so all
/// shrink.
DeviceLimits below(const fusion::Plan& plan, DeviceLimits limits) {
    std::int64_t threads = 0;
    std::int64_t sharedBytes = 0;
    for (const fusion::Pass& pass : plan.passes) {
        threads = std::max<std::int64_t>(threads, pass.threads);
        sharedBytes = std::max(sharedBytes, pass.sharedCells() * sizeOf(pass.type));
    }
    limits.threads = threads / 2;
    limits.sharedBytes = sharedBytes * 3 / 4;
    limits.registers = limits.registers * 3 / 4;
    return limits;
}

} // namespace

View allocate(const Device& device, std::int64_t bytes) {
    return Buffer(device, Type::Float32, ceilDivide(bytes, sizeOf(Type::Float32))).subview(0);
}

CompiledPlan::CompiledPlan(const Device& device, PlanInfo info)
    : device_(device), info_(std::move(info)),
      executable_(Access::state(device).open, fusion::lower(planOf(info_).passes, "apply"),
                  Access::state(device).target.dialect) {}

void CompiledPlan::allocateWorkspace() {
    if (info_.workspaceBytes() > 0) {
        workspace_ = allocate(device_, info_.workspaceBytes());
    }
}

void CompiledPlan::apply(backend::Queue& queue, const Operands& operands) const {
    const std::optional<View>& chosen = operands.workspace ? operands.workspace : workspace_;
    const backend::Binding workspace =
        chosen && info_.workspaceBytes() > 0 ? Access::binding(*chosen) : backend::Binding();

    runtime::Bindings bound;
    bound[Slot::Input] = operands.inputs;
    bound[Slot::Output] = operands.outputs;
    bound[Slot::Spectrum] = {&operands.spectrum, 1};
    bound[Slot::Workspace] = {&workspace, 1};
    executable_.enqueue(queue, bound, operands.items);
}

void compileAccepted(const Device& device, const std::function<PlanInfo(const Target&)>& plan,
                     const std::function<void(const PlanInfo&)>& compile) {
    for (Target target = Access::state(device).target;;) {
        const PlanInfo info = plan(target);
        try {
            compile(info);
            return;
        } catch (const backend::KernelRejected&) {
            target.limits = below(planOf(info), target.limits);
            if (target.limits.threads == 0) {
                throw;
            }
        }
    }
}

} // namespace gpuconv
