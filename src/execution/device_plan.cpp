#include "execution/device_plan.hpp"

#include "execution/staging.hpp"
#include "support/fail.hpp"

namespace gpuconv {
namespace {

fusion::Problem withoutFunctions(fusion::Problem problem) {
    problem.input.function = problem.onSpectrum = problem.output.function = nullptr;
    return problem;
}

CompiledJob compileFreely(const Device& device, const CheckedSpec& spec, const Settings& settings) {
    Scheduler scheduler(device, settings.effort, settings.tuning);
    return compileJob(device,
                      [&](const Target& target) { return planWithinMemory(spec, target, &scheduler); });
}

CompiledJob compileFor(const PreparedFilter& filter, const CheckedSpec& fitted) {
    const fusion::Plan& owner = filter.owner->pipeline.main();
    if (fitted.job.problem.method.value_or(owner.schedule.method) != owner.schedule.method) {
        fail(ErrorCode::InvalidArgument,
             "the prepared kernel does not fit the spec: it is for another method");
    }
    return compileJob(filter.device,
                      [&](const Target& target) { return makePlan(fitted.job, target, &owner); });
}

} // namespace

DevicePlan::DevicePlan(const Device& device, CheckedSpec spec, const Settings& settings)
    : device_(device), spec_(std::move(spec)), job_(compileFreely(device, spec_, settings)) {
    if (job_.prepare) {
        filter_ = std::make_shared<PreparedFilter>(device, spec_, job_.plan, std::move(*job_.prepare));
    }
    if (!spec_.callerWorkspace) {
        job_.apply.allocateWorkspace();
    }
    if (const std::optional<fusion::Problem>& piece = job_.plan->piece) {
        streaming_.emplace(job_.apply, *filter_, *piece);
    }
}

DevicePlan::DevicePlan(std::shared_ptr<PreparedFilter> filter, CheckedSpec fitted)
    : device_(filter->device), spec_(std::move(fitted)), job_(compileFor(*filter, spec_)),
      filter_(std::move(filter)) {
    if (!spec_.callerWorkspace) {
        job_.apply.allocateWorkspace();
    }
}

void DevicePlan::requireFilter(std::string_view call) const {
    if (!filter_) {
        fail(ErrorCode::InvalidState, "{} needs a plan with taps, but this one's spec has no kernel shape",
             call);
    }
}

void DevicePlan::requireWhole(std::string_view call) const {
    requireFilter(call);
    if (streaming_) {
        fail(ErrorCode::LimitExceeded,
             "{} needs a plan whose arrays fit on the device, but this one streams them in {} pieces", call,
             job_.plan->pieces);
    }
}

const std::shared_ptr<PreparedFilter>& DevicePlan::filter() const {
    requireWhole("kernel()");
    return filter_;
}

std::unique_ptr<DevicePlan> DevicePlan::adjoint() const {
    CheckedSpec transposed = spec_.adjoint();
    requireWhole("adjoint()");
    return std::make_unique<DevicePlan>(filter_, std::move(transposed));
}

void DevicePlan::setTaps(std::span<const ConstView> parts, const std::optional<Stream>& stream) {
    requireFilter("setKernel");
    if (streaming_) {
        streaming_->setTaps(parts, stream);
    } else {
        filter_->setTaps(parts, stream, &job_.apply);
    }
}

void DevicePlan::setFilter(const std::shared_ptr<PreparedFilter>& other) {
    requireWhole("setKernel with a prepared kernel");
    checkOwner("prepared kernel", other->device, device_);
    if (withoutFunctions(other->spec.job.problem) != withoutFunctions(filter_->spec.job.problem) ||
        *other->owner->pipeline.main().spectrumLayout != *filter_->owner->pipeline.main().spectrumLayout) {
        fail(ErrorCode::InvalidArgument,
             "the prepared kernel does not fit the plan: it comes from another spec, or was planned under "
             "other limits or another tuning; make a new Convolution from it");
    }
    filter_ = other;
}

void DevicePlan::apply(std::span<const ConstView> inputs, std::span<const ConstView> outputs,
                       const ApplyOptions& options) {
    backend::Queue& queue = queueFor(stateOf(options).stream, device_);
    std::optional<runtime::StreamOrder::Turn> turn;
    if (filter_) {
        turn.emplace(filter_->order, queue, runtime::StreamOrder::Use::Read);
        filter_->requireSet("apply");
    }
    const CheckedCall call(spec_, device_, job_.apply.workspaceBytes(), inputs, outputs, options);
    if (call.items == 0) {
        return;
    }
    if (streaming_) {
        streaming_->apply(queue, call);
    } else {
        applyStaged(job_.apply, queue, call, filter_ ? bindingOf(filter_->spectrum) : backend::Binding());
    }
}

} // namespace gpuconv
