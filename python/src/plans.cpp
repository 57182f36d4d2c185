#include "calls.hpp"

#include <nanobind/stl/pair.h>

namespace gpuconv::python {
namespace {

using Memories = std::vector<const Memory*>;

using Parameters = std::map<std::string, std::complex<double>>;

/// Any kind of plan. Each call of one that is no chain brings its workspace, so calls on several streams may
/// overlap.
class Plan {
public:
    Plan(const Device& device, ConvolutionSpec spec)
        : Plan(device, Convolution(device, spec.callerWorkspace())) {}
    Plan(const Device& device, FftSpec spec) : Plan(device, Fft(device, spec.callerWorkspace())) {}
    Plan(const Device& device, PointwiseSpec spec)
        : Plan(device, Pointwise(device, spec.callerWorkspace())) {}
    Plan(const Device& device, const Links& links) : Plan(device, Chain(device, links)) {}

    Plan sharingKernel(ConvolutionSpec spec) const {
        return {device_, Convolution(convolution().kernel(), spec.callerWorkspace())};
    }

    Plan adjoint() const { return {device_, convolution().adjoint()}; }

    void useKernelOf(const Plan& other) { convolution().setKernel(other.convolution().kernel()); }

    /// `parts` has the taps, or each of their factors, entries or planes. `link` counts only in a chain.
    void setKernel(int link, const Memories& parts, StreamHandle handle) {
        const auto views = viewsOf<ConstView>(parts);
        const auto setOn = [&](const auto&... stream) {
            if (Chain* const chain = std::get_if<Chain>(&*plan_)) {
                chain->setKernel(link, views, stream...);
            } else {
                convolution().setKernel(views, stream...);
            }
        };
        if (const std::optional<Stream> stream = streamOn(device_, handle)) {
            setOn(*stream);
        } else {
            setOn();
        }
    }

    void generateKernel(int link, const nb::callable& formula, const NamedMemories& arrays,
                        const Parameters& parameters, StreamHandle handle) {
        const Operation<Tap> operation = operationOf<Tap>(formula);
        const nb::gil_scoped_release released;
        ApplyOptions options = bound({}, arrays, parameters);
        if (const std::optional<Stream> stream = streamOn(device_, handle)) {
            options.stream(*stream);
        }
        if (Chain* const chain = std::get_if<Chain>(&*plan_)) {
            chain->generateKernel(link, operation, options);
        } else {
            convolution().generateKernel(operation, options);
        }
    }

    void setSpectrum(const Memory& spectrum, bool isCentred, StreamHandle handle) {
        if (std::holds_alternative<Chain>(*plan_)) {
            throw Error(ErrorCode::Unsupported, "a link of a chain takes taps or a formula, and no spectrum");
        }
        convolution().kernel().setSpectrum(spectrum.viewOn(device_), spectrumOptions(isCentred, handle));
    }

    void getSpectrum(const Memory& spectrum, bool isCentred, StreamHandle handle) const {
        convolution().kernel().getSpectrum(spectrum.viewOn(device_), spectrumOptions(isCentred, handle));
    }

    /// `given` has the lengths and the strides of a plan with variable axes, or the repeats of a chain.
    void apply(const Memories& inputs, const Memories& outputs, nb::handle place, const ApplyOptions& given,
               const NamedMemories& arrays, const Parameters& parameters) const {
        const std::int64_t bytes = std::holds_alternative<Chain>(*plan_) ? 0 : workspaceBytes_;
        const nb::object workspace =
            bytes > 0 && !place.attr("stream").is_none() ? place.attr("scratch")(bytes) : nb::object();
        const Memory* const pooled = workspace.is_valid() ? nb::cast<const Memory*>(workspace) : nullptr;
        const CallOptions call(device_, place, given);

        const nb::gil_scoped_release released;
        ApplyOptions options = bound(call.options, arrays, parameters);
        if (bytes > 0) {
            options.workspace(pooled != nullptr ? pooled->viewOn(device_)
                                                : Buffer(device_, Type::UInt8, bytes).subview(0));
        }
        std::visit(
            [&](const auto& plan) {
                plan.apply(viewsOf<ConstView>(inputs), viewsOf<View>(outputs), options);
            },
            *plan_);
    }

    std::pair<Shape, Shape> shapes(const ApplyOptions& lengths) const {
        return unlessChain(
            [&](const auto& plan) { return std::pair(plan.inputShape(lengths), plan.outputShape(lengths)); });
    }

    Shape arrayShape(std::string_view name, const ApplyOptions& lengths) const {
        return unlessChain([&](const auto& plan) { return plan.arrayShape(name, lengths); });
    }

    std::int64_t workspaceBytes() const { return workspaceBytes_; }
    std::int64_t pieces() const {
        return unlessChain([](const auto& plan) { return plan.info().pieces(); });
    }

    std::int64_t launches() const {
        return std::visit([](const auto& plan) -> std::int64_t { return plan.info().launches(); }, *plan_);
    }
    std::string describe() const {
        return std::visit([](const auto& plan) { return plan.info().describe(); }, *plan_);
    }
    std::string source() const {
        return std::visit([](const auto& plan) { return plan.info().source(); }, *plan_);
    }

private:
    using AnyPlan = std::variant<Convolution, Fft, Pointwise, Chain>;

    Plan(Device device, AnyPlan plan)
        : device_(std::move(device)), plan_(std::move(plan)),
          workspaceBytes_(std::visit([](const auto& each) { return each.info().workspaceBytes(); }, *plan_)) {
    }

    Convolution& convolution() const { return std::get<Convolution>(*plan_); }

    /// The package never asks a chain for what only single plans have.
    template <class Ask>
    std::invoke_result_t<Ask, const Fft&> unlessChain(const Ask& ask) const {
        if (const auto* const transform = std::get_if<Fft>(&*plan_)) {
            return ask(*transform);
        }
        const auto* const pointwise = std::get_if<Pointwise>(&*plan_);
        return pointwise != nullptr ? ask(*pointwise) : ask(convolution());
    }

    template <class Viewed>
    std::vector<Viewed> viewsOf(const Memories& memories) const {
        std::vector<Viewed> views;
        views.reserve(memories.size());
        for (const Memory* memory : memories) {
            views.emplace_back(memory->viewOn(device_));
        }
        return views;
    }

    ApplyOptions bound(ApplyOptions options, const NamedMemories& arrays,
                       const Parameters& parameters) const {
        bindArrays(options, arrays, device_);
        for (const auto& [name, value] : parameters) {
            options.parameter(name, value);
        }
        return options;
    }

    SpectrumOptions spectrumOptions(bool isCentred, StreamHandle handle) const {
        SpectrumOptions options = isCentred ? SpectrumOptions().centred() : SpectrumOptions();
        const std::optional<Stream> stream = streamOn(device_, handle);
        return stream ? options.stream(*stream) : options;
    }

    Device device_;
    DeviceOwner<AnyPlan> plan_;
    std::int64_t workspaceBytes_;
};

template <class Spec>
Plan planOf(const Device& device, const Spec& spec) {
    return {device, spec};
}

/// The source of the plan for a named target, or else its description.
template <class Spec>
std::string textFor(std::string_view target, const Spec& spec, bool isSource) {
    const auto info = planFor(target, spec);
    return isSource ? info.source() : info.describe();
}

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
    nb::class_<ApplyOptions>(module, "Call")
        .def(nb::init<>())
        .def("length", [](O o, int axis, std::int64_t samples) { o.length(axis, samples); })
        .def("repeats", [](O o, std::int64_t count) { o.repeats(count); })
        .def(
            "offsets", [](O o, const DeviceOwner<Offsets>& offsets) { o.offsets(*offsets); },
            nb::keep_alive<1, 2>())
        .def("input_strides", [](O o, const Strides& strides) { o.inputStrides(strides); })
        .def("output_strides", [](O o, const Strides& strides) { o.outputStrides(strides); });

    module.def("text_for", textFor<ConvolutionSpec>, WithoutGil())
        .def("text_for", textFor<FftSpec>, WithoutGil())
        .def("text_for", textFor<PointwiseSpec>, WithoutGil())
        .def("text_for", textFor<Links>, WithoutGil());

    nb::class_<Plan>(module, "Plan")
        .def_static("of", planOf<ConvolutionSpec>, WithoutGil())
        .def_static("of", planOf<FftSpec>, WithoutGil())
        .def_static("of", planOf<PointwiseSpec>, WithoutGil())
        .def_static("chain", planOf<Links>, WithoutGil())
        .def("sharing_kernel", &Plan::sharingKernel, WithoutGil())
        .def("adjoint", &Plan::adjoint, WithoutGil())
        .def("use_kernel_of", &Plan::useKernelOf, WithoutGil())
        .def("set_kernel", &Plan::setKernel, WithoutGil())
        .def("generate_kernel", &Plan::generateKernel)
        .def("set_spectrum", &Plan::setSpectrum, WithoutGil())
        .def("get_spectrum", &Plan::getSpectrum, WithoutGil())
        .def("apply", &Plan::apply)
        .def("shapes", &Plan::shapes)
        .def("array_shape", &Plan::arrayShape)
        .def("describe", &Plan::describe)
        .def("source", &Plan::source)
        .def_prop_ro("launches", &Plan::launches)
        .def_prop_ro("workspace_bytes", &Plan::workspaceBytes)
        .def_prop_ro("pieces", &Plan::pieces);
}

} // namespace gpuconv::python
