#include <gpuconv/fft.hpp>

#include "execution/device_plan.hpp"
#include "support/fail.hpp"

namespace gpuconv {

Fft::Fft(const Device& device, const FftSpec& spec)
    : state_(std::make_unique<DevicePlan>(device, CheckedSpec(spec), stateOf(spec))) {}

Fft::Fft(Fft&& other) noexcept = default;
Fft& Fft::operator=(Fft&& other) noexcept = default;
Fft::~Fft() = default;

DevicePlan& Fft::state() const {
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
    return detail::Access::make<PlanInfo>(state().plan());
}

} // namespace gpuconv
