#include "execution/compiled_plan.hpp"

#include "execution/compiled_taps.hpp"
#include "fusion/codegen/lowering.hpp"

#include <algorithm>

namespace gpuconv {

using fusion::Slot;

namespace {

/// The plan's limits, with the threads and the shared memory that its largest kernels take.
DeviceLimits limitsUsedBy(const PlanInfo& info) {
    DeviceLimits used = stateOf(info).target.limits;
    used.threads = 0;
    used.sharedBytes = 0;
    for (const fusion::Pass& pass : stateOf(info).pipeline.passes()) {
        used.threads = std::max<std::int64_t>(used.threads, pass.threads);
        used.sharedBytes = std::max(used.sharedBytes, pass.sharedBytes());
    }
    return used;
}

} // namespace

PlanInfo firstAttempt(const Device& device, const Planner& plan) {
    // A plan that stays within the driver's numbers, a tuned one above all, is the same as without them.
    Target target = stateOf(device).target;
    PlanInfo stated = plan(target);
    const DeviceLimits used = limitsUsedBy(stated);
    const runtime::LearnedLimits& learned = stateOf(device).open->learned;
    if (learned.appliedTo(used) == used) {
        return stated;
    }

    target.limits = learned.appliedTo(target.limits);
    try {
        return plan(target);
    } catch (const Error& error) {
        // The numbers were given for other kernels, so the driver may yet accept these.
        if (error.code() != ErrorCode::LimitExceeded) {
            throw;
        }
        return stated;
    }
}

std::optional<PlanInfo> nextAttempt(const Device& device, const Planner& plan, const PlanInfo& rejected,
                                    const backend::Allowance& allowance) {
    runtime::LearnedLimits& learned = stateOf(device).open->learned;
    learned.learn(allowance);

    Target target = stateOf(rejected).target;
    const DeviceLimits before = target.limits;
    target.limits = learned.appliedTo(before);
    if (target.limits == before) {
        // The driver has not said which resource it lacked, so all shrink.
        const DeviceLimits used = limitsUsedBy(rejected);
        target.limits.threads = std::min(used.threads, before.threads) / 2;
        target.limits.sharedBytes = used.sharedBytes * 3 / 4;
        target.limits.registers = used.registers * 3 / 4;
    }
    return target.limits.threads > 0 ? std::optional(plan(target)) : std::nullopt;
}

View allocate(const Device& device, std::int64_t bytes) {
    return Buffer(device, Type::Float32, ceilDivide(bytes, sizeOf(Type::Float32))).subview(0);
}

CompiledPlan::CompiledPlan(const Device& device, PlanInfo info)
    : device_(device), info_(std::move(info)),
      executable_(stateOf(device).open, fusion::lower(stateOf(info_).pipeline.passes(), "apply"),
                  stateOf(device).target) {
    prepareChirps();
}

void CompiledPlan::prepareChirps() {
    const StateOf<PlanInfo>& state = stateOf(info_);
    if (state.pipeline.chirps.empty()) {
        return;
    }
    const View chirps = allocate(device_, state.pipeline.chirpMemory.bytes);
    backend::Queue& queue = backendOf(device_).setupQueue();
    for (const auto& [problem, plan, byteOffset] : state.pipeline.chirps) {
        CompiledTaps(device_, {problem, state.pipeline.plans[plan], fusion::TapsPlan::Direction::Prepare,
                               state.target})
            .run(queue, {}, bindingOf(chirps).movedBy(byteOffset));
    }
    queue.wait();
    chirps_ = chirps;
}

std::int64_t CompiledPlan::countersOffset() const {
    return info_.workspaceBytes() - stateOf(info_).pipeline.counterBytes;
}

void CompiledPlan::allocateWorkspace() {
    if (info_.workspaceBytes() == 0) {
        return;
    }
    const View whole = allocate(device_, info_.workspaceBytes());
    if (const std::vector<std::byte> zeros(info_.workspaceBytes() - countersOffset()); !zeros.empty()) {
        backendOf(device_).setupQueue().upload(zeros, bindingOf(whole).movedBy(countersOffset()));
    }
    workspace_ = whole.subview(0, countersOffset() / sizeOf(whole.type()));
}

void CompiledPlan::apply(backend::Queue& queue, const Operands& operands) const {
    const std::optional<View>& chosen = operands.workspace ? operands.workspace : workspace_;
    const backend::Binding workspace =
        chosen && info_.workspaceBytes() > 0 ? bindingOf(*chosen) : backend::Binding();
    const backend::Binding counters = workspace.movedBy(countersOffset());
    const backend::Binding chirps = chirps_ ? bindingOf(*chirps_) : backend::Binding();

    runtime::Bindings bound;
    bound[Slot::Arrays] = operands.arrays;
    bound[Slot::Chirps] = {&chirps, 1};
    bound[Slot::Input] = operands.inputs;
    bound[Slot::Output] = operands.outputs;
    bound[Slot::Spectrum] = {&operands.spectrum, 1};
    bound[Slot::Workspace] = {&workspace, 1};
    bound[Slot::Counters] = {&counters, 1};
    bound.areCountersClear = !operands.workspace;

    std::optional<runtime::StreamOrder::Turn> turn;
    if (!operands.workspace && workspace_) {
        turn.emplace(*workspaceOrder_, queue, runtime::StreamOrder::Use::Write);
    }
    executable_.enqueue(queue, bound, operands.numbers);
}

} // namespace gpuconv
