#include <gpuconv/convolution.hpp>

#include "checked_spec.hpp"
#include "planning.hpp"
#include "runtime/executable.hpp"
#include "support/fail.hpp"
#include "view_checks.hpp"

#include <gpuconv/buffer.hpp>

namespace gpuconv {
namespace {

using detail::Access;

bool isOnHost(const ConstView& view) {
    return Access::memory(view) == nullptr;
}

/// The view itself if it is on the device, else a copy there.
ConstView staged(const Device& device, const ConstView& view, const ArrayLayout& layout) {
    if (!isOnHost(view)) {
        return view;
    }
    return Buffer(device, view.subview(0, layout.span())).subview(0);
}

/// The host's memory between the elements is left as it is.
void unstage(const Buffer& buffer, const View& host, const ArrayLayout& layout) {
    if (layout.elements() == layout.span()) {
        buffer.read(host.subview(0, layout.span()));
        return;
    }
    std::vector<std::byte> copy(layout.spanBytes());
    buffer.read(View(copy.data(), layout.type, layout.span()));
    copyElements(layout, copy.data(), Access::host(host));
}

} // namespace

struct Convolution::State {
    State(const Device& device, const ConvolutionSpec& spec)
        : device(device), spec(spec), info(makePlan(this->spec.problem, Access::state(device).target)),
          executable(Access::state(device).open, Access::state(info).plan, Access::state(device).target) {}

    Device device;
    CheckedSpec spec;
    PlanInfo info;
    runtime::Executable executable;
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
    State& self = state();
    checkView(kernel, self.spec.kernel, self.device);

    const ConstView taps = staged(self.device, kernel, self.spec.kernel);
    self.hasKernel = false;
    self.executable.prepare(Access::binding(taps));
    self.hasKernel = true;
    return *this;
}

void Convolution::apply(const ConstView& input, const View& output) const {
    State& self = state();
    if (!self.hasKernel) {
        fail(ErrorCode::InvalidState, "apply needs a kernel; call setKernel first");
    }
    checkView(input, self.spec.input, self.device);
    checkView(output, self.spec.output, self.device);
    checkSharing(input, output, self.spec);

    const ConstView samples = staged(self.device, input, self.spec.input);
    if (!isOnHost(output)) {
        self.executable.apply(Access::binding(samples), Access::binding(output));
        return;
    }
    const Buffer result(self.device, output.type(), self.spec.output.span());
    self.executable.apply(Access::binding(samples), Access::binding(result));
    unstage(result, output, self.spec.output);
}

PlanInfo Convolution::info() const {
    return state().info;
}

} // namespace gpuconv
