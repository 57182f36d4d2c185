#include <gpuconv/convolution.hpp>

#include "execution/kernel_state.hpp"
#include "execution/staging.hpp"
#include "execution/streaming.hpp"
#include "spec/spec_state.hpp"
#include "support/fail.hpp"
#include "support/hidden.hpp"

namespace gpuconv {
namespace {

fusion::Problem withoutFunctions(fusion::Problem problem) {
    problem.input.function = problem.onSpectrum = problem.output.function = nullptr;
    return problem;
}

} // namespace

struct GPUCONV_HIDDEN Convolution::State {
    State(CheckedSpec checked, CompiledPlan compiled, std::shared_ptr<KernelState> prepared)
        : spec(std::move(checked)), plan(std::move(compiled)), kernel(std::move(prepared)) {
        if (!spec.callerWorkspace) {
            plan.allocateWorkspace();
        }
        if (const std::optional<fusion::Problem>& piece = stateOf(plan.info()).piece) {
            streaming.emplace(plan, *kernel, *piece);
        }
    }

    static std::unique_ptr<State> withOwnKernel(const Device& device, const ConvolutionSpec& given) {
        const CheckedSpec spec(given);
        Scheduler scheduler(device, stateOf(given).effort, stateOf(given).tuning);
        const Planner planner = [&](const Target& target) {
            return planWithinMemory(spec, target, &scheduler);
        };
        if (spec.job.problem.kind == fusion::Problem::Kind::Filter) {
            return std::make_unique<State>(spec, compileAccepted(device, planner), nullptr);
        }
        auto [plan, prepare] = compileAccepted<CompiledWithTaps>(device, planner);
        auto kernel = std::make_shared<KernelState>(spec, plan, std::move(prepare));
        return std::make_unique<State>(spec, std::move(plan), std::move(kernel));
    }

    static std::unique_ptr<State> withKernel(const std::shared_ptr<KernelState>& kernel,
                                             const CheckedSpec& fitted) {
        const Planner planner = [&](const Target& target) {
            return makePlan(fitted.job, target, &planOf(kernel->owner));
        };
        return std::make_unique<State>(fitted, compileAccepted(kernel->device, planner), kernel);
    }

    void requireKernel(std::string_view call) const {
        if (!kernel) {
            fail(ErrorCode::InvalidState,
                 "{} needs a plan with taps, but this one's spec has no kernel shape", call);
        }
    }

    void requireWhole(std::string_view call) const {
        requireKernel(call);
        if (streaming) {
            fail(ErrorCode::LimitExceeded,
                 "{} needs a plan whose arrays fit on the device, but this one streams them in {} pieces",
                 call, plan.info().pieces());
        }
    }

    void setTaps(std::span<const ConstView> parts, const std::optional<Stream>& stream) {
        requireKernel("setKernel");
        if (streaming) {
            streaming->setTaps(parts, stream);
        } else {
            kernel->setTaps(parts, stream, &plan);
        }
    }

    void apply(std::span<const ConstView> inputs, std::span<const ConstView> outputs,
               const ApplyOptions& options) {
        backend::Queue& queue = queueFor(stateOf(options).stream, plan.device());
        std::optional<runtime::StreamOrder::Turn> turn;
        if (kernel) {
            turn.emplace(kernel->order, queue, runtime::StreamOrder::Use::Read);
            kernel->requireSet("apply");
        }
        const CheckedCall call(spec, plan.device(), plan.info().workspaceBytes(), inputs, outputs, options);
        if (call.items > 0) {
            streaming
                ? streaming->apply(queue, call)
                : applyStaged(plan, queue, call, kernel ? bindingOf(kernel->spectrum) : backend::Binding());
        }
    }

    CheckedSpec spec;
    CompiledPlan plan;
    std::shared_ptr<KernelState> kernel;
    std::optional<Streaming> streaming;
};

Convolution::Convolution(std::unique_ptr<State> state) : state_(std::move(state)) {}

Convolution::Convolution(const Device& device, const ConvolutionSpec& spec)
    : state_(State::withOwnKernel(device, spec)) {}

Convolution::Convolution(const PreparedKernel& kernel, const ConvolutionSpec& spec) {
    const std::shared_ptr<KernelState>& prepared = detail::Access::state(kernel);
    CheckedSpec checked(spec);
    checked.fitTo(prepared->spec);
    if (checked.job.problem.method.value_or(prepared->owner.method()) != prepared->owner.method()) {
        fail(ErrorCode::InvalidArgument,
             "the prepared kernel does not fit the spec: it is for another method");
    }
    state_ = State::withKernel(prepared, checked);
}

Convolution::Convolution(Convolution&& other) noexcept = default;
Convolution& Convolution::operator=(Convolution&& other) noexcept = default;
Convolution::~Convolution() = default;

Convolution::State& Convolution::state() const {
    if (!state_) {
        fail(ErrorCode::InvalidState, "this Convolution has been moved from");
    }
    return *state_;
}

Convolution& Convolution::setKernel(const ConstView& taps) & {
    state().setTaps({&taps, 1}, std::nullopt);
    return *this;
}

Convolution& Convolution::setKernel(const ConstView& taps, const Stream& stream) & {
    state().setTaps({&taps, 1}, stream);
    return *this;
}

Convolution& Convolution::setKernel(const std::vector<ConstView>& entries) & {
    state().setTaps(entries, std::nullopt);
    return *this;
}

Convolution& Convolution::setKernel(const std::vector<ConstView>& entries, const Stream& stream) & {
    state().setTaps(entries, stream);
    return *this;
}

Convolution& Convolution::setKernel(const PreparedKernel& kernel) & {
    State& self = state();
    self.requireWhole("setKernel with a prepared kernel");
    const std::shared_ptr<KernelState>& other = detail::Access::state(kernel);
    checkOwner("prepared kernel", other->device, self.plan.device());
    if (withoutFunctions(other->spec.job.problem) != withoutFunctions(self.kernel->spec.job.problem) ||
        *planOf(other->owner).storage != *planOf(self.kernel->owner).storage) {
        fail(ErrorCode::InvalidArgument,
             "the prepared kernel does not fit the plan: it comes from another "
             "spec, or was planned under other limits or another tuning; make a new "
             "Convolution from it");
    }
    self.kernel = other;
    return *this;
}

PreparedKernel Convolution::kernel() const {
    state().requireWhole("kernel()");
    return detail::Access::make<PreparedKernel>(state().kernel);
}

void Convolution::apply(const ConstView& input, const View& output, const ApplyOptions& options) const {
    const ConstView& result = output;
    state().apply({&input, 1}, {&result, 1}, options);
}

void Convolution::apply(const std::vector<ConstView>& inputs, const std::vector<View>& outputs,
                        const ApplyOptions& options) const {
    state().apply(inputs, std::vector<ConstView>(outputs.begin(), outputs.end()), options);
}

Convolution Convolution::adjoint() const {
    const CheckedSpec transposed = state().spec.adjoint();
    state().requireWhole("adjoint()");
    return Convolution(State::withKernel(state().kernel, transposed));
}

PlanInfo Convolution::info() const {
    return state().plan.info();
}

} // namespace gpuconv
