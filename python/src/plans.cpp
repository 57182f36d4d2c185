#include "calls.hpp"

#include <nanobind/stl/pair.h>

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

    /// `parts` has the taps, or each factor of a separable kernel.
    void setKernel(const std::vector<const Memory*>& parts, StreamHandle handle) {
        std::vector<ConstView> views;
        views.reserve(parts.size());
        for (const Memory* part : parts) {
            views.emplace_back(part->viewOn(device_));
        }
        const std::optional<Stream> stream = streamOn(device_, handle);
        if (stream) {
            convolution().setKernel(views, *stream);
        } else {
            convolution().setKernel(views);
        }
    }

    /// `lengths` has the lengths and the strides of a plan with variable axes.
    void apply(const Memory& input, const Memory& output, nb::handle place, const ApplyOptions& lengths,
               const std::map<std::string, const Memory*>& arrays,
               const std::map<std::string, std::complex<double>>& parameters) const {
        const std::int64_t bytes = info_.workspaceBytes();
        const nb::object workspace =
            bytes > 0 && !place.attr("stream").is_none() ? place.attr("scratch")(bytes) : nb::object();
        const Memory* const pooled = workspace.is_valid() ? nb::cast<const Memory*>(workspace) : nullptr;
        const CallOptions call(device_, place, lengths);

        const nb::gil_scoped_release released;
        const View from = input.viewOn(device_);
        const View to = output.viewOn(device_);
        ApplyOptions options = call.options;
        if (bytes > 0) {
            options.workspace(pooled != nullptr ? pooled->viewOn(device_)
                                                : Buffer(device_, Type::UInt8, bytes).subview(0));
        }
        for (const auto& [name, array] : arrays) {
            options.array(name, array->viewOn(device_));
        }
        for (const auto& [name, value] : parameters) {
            options.parameter(name, value);
        }
        std::visit([&](const auto& plan) { plan.apply(from, to, options); }, *plan_);
    }

    std::pair<Shape, Shape> shapes(const ApplyOptions& lengths) const {
        return std::visit(
            [&](const auto& plan) { return std::pair(plan.inputShape(lengths), plan.outputShape(lengths)); },
            *plan_);
    }

    Shape arrayShape(std::string_view name, const ApplyOptions& lengths) const {
        return std::visit([&](const auto& plan) { return plan.arrayShape(name, lengths); }, *plan_);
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
    nb::class_<DeviceOwner<Offsets>>(module, "Offsets")
        .def_static(
            "of",
            [](const Device& device, const std::vector<std::int64_t>& offsets) {
                return DeviceOwner(Offsets(device, offsets));
            },
            WithoutGil());

    using O = ApplyOptions&;
    nb::class_<ApplyOptions>(module, "Lengths")
        .def(nb::init<>())
        .def("length", [](O o, int axis, std::int64_t samples) { o.length(axis, samples); })
        .def(
            "offsets", [](O o, const DeviceOwner<Offsets>& offsets) { o.offsets(*offsets); },
            nb::keep_alive<1, 2>())
        .def("input_strides", [](O o, const Strides& strides) { o.inputStrides(strides); })
        .def("output_strides", [](O o, const Strides& strides) { o.outputStrides(strides); });

    nb::class_<Plan>(module, "Plan")
        .def_static(
            "of", [](const Device& device, const ConvolutionSpec& spec) { return Plan(device, spec); },
            WithoutGil())
        .def_static(
            "of", [](const Device& device, const FftSpec& spec) { return Plan(device, spec); }, WithoutGil())
        .def("sharing_kernel", &Plan::sharingKernel, WithoutGil())

        .def("set_kernel", &Plan::setKernel, nb::arg("taps"), nb::arg("stream").none(), WithoutGil())
        .def("apply", &Plan::apply)
        .def("shapes", &Plan::shapes)
        .def("array_shape", &Plan::arrayShape)
        .def("describe", [](const Plan& plan) { return plan.info().describe(); })
        .def_prop_ro("launches", [](const Plan& plan) { return plan.info().launches(); })
        .def_prop_ro("pieces", [](const Plan& plan) { return plan.info().pieces(); });
}

} // namespace gpuconv::python
