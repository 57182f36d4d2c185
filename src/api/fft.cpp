#include <gpuconv/fft.hpp>

#include "execution/device_plan.hpp"
#include "support/fail.hpp"

namespace gpuconv {

Fft::Fft(const Device& device, const FftSpec& spec)
    : state_(std::make_unique<DevicePlan>(device, Recipe(spec))) {}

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

Shape Fft::inputShape(const ApplyOptions& options) const {
    return state().shapeOf(&CheckedSpec::applied, options);
}

Shape Fft::outputShape(const ApplyOptions& options) const {
    return state().shapeOf(&CheckedSpec::output, options);
}

Shape Fft::arrayShape(std::string_view name, const ApplyOptions& options) const {
    return state().arrayShape(name, options);
}

PlanInfo Fft::info() const {
    return detail::Access::make<PlanInfo>(state().plan());
}

} // namespace gpuconv
