#include <gpuconv/convolution.hpp>

#include "staging.hpp"
#include "streaming.hpp"
#include "support/fail.hpp"

namespace gpuconv {

using detail::Access;

struct Convolution::State {
    State(const Device& device, const ConvolutionSpec& given) : spec(given), plan(device, spec) {
        if (const std::optional<fusion::Problem>& piece = Access::state(plan.info()).piece) {
            streaming.emplace(plan, spec, *piece);
        }
    }

    backend::Queue& queueFor(const std::optional<Stream>& stream) const {
        if (!stream) {
            return Access::backend(plan.device()).queue();
        }
        checkStream(*stream, plan.device());
        return *Access::state(*stream).queue;
    }

    void setKernel(const ConstView& taps, const std::optional<Stream>& stream) {
        checkView(taps, spec.kernel, plan.device());
        backend::Queue& queue = queueFor(stream);

        hasKernel = false;
        streaming ? streaming->setKernel(queue, taps) : prepareStaged(plan, queue, taps, spec.kernel);
        hasKernel = true;
    }

    CheckedSpec spec;
    CompiledPlan plan;
    std::optional<Streaming> streaming;
    bool hasKernel = false;
};

Convolution::Convolution(const Device& device, const ConvolutionSpec& spec)
    : state_(std::make_unique<State>(device, spec)) {}

Convolution::Convolution(Convolution&& other) noexcept = default;
Convolution& Convolution::operator=(Convolution&& other) noexcept = default;
Convolution::~Convolution() = default;

Convolution::State& Convolution::state() const {
    if (!state_) {
        fail(ErrorCode::InvalidState, "this Convolution has been moved from");
    }
    return *state_;
}

Convolution& Convolution::setKernel(const ConstView& kernel) {
    state().setKernel(kernel, std::nullopt);
    return *this;
}

Convolution& Convolution::setKernel(const ConstView& kernel, const Stream& stream) {
    state().setKernel(kernel, stream);
    return *this;
}

void Convolution::apply(const ConstView& input, const View& output, const ApplyOptions& options) const {
    State& self = state();
    if (!self.hasKernel) {
        fail(ErrorCode::InvalidState, "apply needs a kernel; call setKernel first");
    }
    backend::Queue& queue = self.queueFor(Access::stream(options));
    const CheckedCall call(self.spec, self.plan.device(), self.plan.info().workspaceBytes(), input, output,
                           options);
    if (call.items > 0) {
        self.streaming ? self.streaming->apply(queue, call) : applyStaged(self.plan, queue, call);
    }
}

PlanInfo Convolution::info() const {
    return state().plan.info();
}

} // namespace gpuconv
