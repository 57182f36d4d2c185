#include <gpuconv/fft.hpp>

#include "execution/staging.hpp"
#include "spec/spec_state.hpp"
#include "support/fail.hpp"
#include "support/hidden.hpp"

namespace gpuconv {

struct GPUCONV_HIDDEN Fft::State {
    static CompiledPlan compile(const Device& device, const CheckedSpec& spec, const FftSpec& given) {
        Scheduler scheduler(device, stateOf(given).effort, stateOf(given).tuning);
        return compileAccepted(
            device, [&](const Target& target) { return planWithinMemory(spec, target, &scheduler); });
    }

    State(const Device& device, const FftSpec& given) : spec(given), plan(compile(device, spec, given)) {
        if (!spec.callerWorkspace) {
            plan.allocateWorkspace();
        }
    }

    void apply(std::span<const ConstView> inputs, std::span<const ConstView> outputs,
               const ApplyOptions& options) const {
        backend::Queue& queue = queueFor(stateOf(options).stream, plan.device());
        const CheckedCall call(spec, plan.device(), plan.info().workspaceBytes(), inputs, outputs, options);
        if (call.items > 0) {
            applyStaged(plan, queue, call, {});
        }
    }

    CheckedSpec spec;
    CompiledPlan plan;
};

Fft::Fft(const Device& device, const FftSpec& spec) : state_(std::make_unique<State>(device, spec)) {}

Fft::Fft(Fft&& other) noexcept = default;
Fft& Fft::operator=(Fft&& other) noexcept = default;
Fft::~Fft() = default;

Fft::State& Fft::state() const {
    if (!state_) {
        fail(ErrorCode::InvalidState, "this Fft has been moved from");
    }
    return *state_;
}

void Fft::apply(const ConstView& input, const View& output, const ApplyOptions& options) const {
    const ConstView& result = output;
    state().apply({&input, 1}, {&result, 1}, options);
}

void Fft::apply(const std::vector<ConstView>& inputs, const std::vector<View>& outputs,
                const ApplyOptions& options) const {
    state().apply(inputs, std::vector<ConstView>(outputs.begin(), outputs.end()), options);
}

PlanInfo Fft::info() const {
    return state().plan.info();
}

} // namespace gpuconv
