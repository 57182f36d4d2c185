#include "memory.hpp"

namespace gpuconv::python {
namespace {

/// A convolution or a transform. Each call brings its workspace, so calls on several streams may overlap.
class Plan {
public:
    Plan(const Device& device, ConvolutionSpec spec)
        : Plan(device, Convolution(device, spec.callerWorkspace())) {}
    Plan(const Device& device, FftSpec spec) : Plan(device, Fft(device, spec.callerWorkspace())) {}

    Plan sharingKernel(ConvolutionSpec spec) const {
        return {device_, Convolution(convolution().kernel(), spec.callerWorkspace())};
    }
    Plan adjoint() const { return {device_, convolution().adjoint()}; }

    void setKernel(const Memory& taps, StreamHandle handle) {
        const View view = taps.viewOn(device_);
        const std::optional<Stream> stream = streamOn(device_, handle);
        if (stream) {
            convolution().setKernel(view, *stream);
        } else {
            convolution().setKernel(view);
        }
    }

    /// With no workspace, the arrays are in host memory, and one is allocated beside their copies.
    void apply(const Memory& input, const Memory& output, StreamHandle handle, const Memory* workspace,
               const std::map<std::string, const Memory*>& arrays,
               const std::map<std::string, std::complex<double>>& parameters) const {
        const View from = input.viewOn(device_);
        const View to = output.viewOn(device_);
        ApplyOptions options;
        if (const std::optional<Stream> stream = streamOn(device_, handle)) {
            options.stream(*stream);
        }
        if (workspace != nullptr) {
            options.workspace(workspace->viewOn(device_));
        } else if (info_.workspaceBytes() > 0) {
            options.workspace(Buffer(device_, Type::UInt8, info_.workspaceBytes()));
        }
        for (const auto& [name, array] : arrays) {
            options.array(name, array->viewOn(device_));
        }
        for (const auto& [name, value] : parameters) {
            options.parameter(name, value);
        }
        std::visit([&](const auto& plan) { plan.apply(from, to, options); }, *plan_);
    }

    const PlanInfo& info() const { return info_; }

private:
    Plan(Device device, std::variant<Convolution, Fft> plan)
        : device_(std::move(device)), plan_(std::move(plan)),
          info_(std::visit([](const auto& each) { return each.info(); }, *plan_)) {}

    Convolution& convolution() const { return std::get<Convolution>(*plan_); }

    Device device_;
    DeviceOwner<std::variant<Convolution, Fft>> plan_;
    PlanInfo info_;
};

} // namespace

void bindPlans(nb::module_& module) {
    nb::class_<Plan>(module, "Plan")
        .def_static(
            "of", [](const Device& device, const ConvolutionSpec& spec) { return Plan(device, spec); },
            WithoutGil())
        .def_static(
            "of", [](const Device& device, const FftSpec& spec) { return Plan(device, spec); }, WithoutGil())
        .def("sharing_kernel", &Plan::sharingKernel, WithoutGil())
        .def("adjoint", &Plan::adjoint, WithoutGil())
        .def("set_kernel", &Plan::setKernel, nb::arg("taps"), nb::arg("stream").none(), WithoutGil())
        .def("apply", &Plan::apply, nb::arg("input"), nb::arg("output"), nb::arg("stream").none(),
             nb::arg("workspace").none(), nb::arg("arrays"), nb::arg("parameters"), WithoutGil())
        .def("describe", [](const Plan& plan) { return plan.info().describe(); })
        .def_prop_ro("launches", [](const Plan& plan) { return plan.info().launches(); })
        .def_prop_ro("pieces", [](const Plan& plan) { return plan.info().pieces(); })
        .def_prop_ro("workspace_bytes", [](const Plan& plan) { return plan.info().workspaceBytes(); })
        .def_prop_ro("held_bytes", [](const Plan& plan) { return plan.info().kernelBytes(); });
}

} // namespace gpuconv::python
