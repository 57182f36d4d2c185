#include "calls.hpp"

namespace gpuconv::python {
namespace {

using namespace signal;

/// A tool for one call. Its kernels and tables are in the plan cache.
struct Tool {
    void apply(const std::vector<const Memory*>& inputs, const Memory& output, nb::handle place) const {
        CallOptions call(device, place);
        const nb::gil_scoped_release released;
        std::vector<ConstView> views;
        views.reserve(inputs.size());
        for (const Memory* input : inputs) {
            views.push_back(input->viewOn(device));
        }
        if (const std::optional<Strides> strides = inputs.at(0)->strides()) {
            call.options.inputStrides(*strides);
        }
        plan.apply(views, output.viewOn(device), call.options);
    }

    Device device;
    signal::Plan plan;
};

/// What a tool is planned for. Frames come before their bins, since that is faster.
struct Signals {
    Tool stft(const SpectralOptions& spectral, int extension, bool padded) const {
        return {device, signal::stft(device, type, shape, spectral,
                                     {static_cast<Extension>(extension), padded, FrameAxis::BeforeBins})};
    }

    Tool inverseStft(const SpectralOptions& spectral) const {
        return {device, signal::inverseStft(device, type, shape, spectral,
                                            {Extension::None, false, FrameAxis::BeforeBins})};
    }

    Tool spectrogram(const SpectralOptions& spectral, int mode) const {
        return {device, signal::spectrogram(device, type, shape, spectral,
                                            {static_cast<SpectrogramMode>(mode), FrameAxis::BeforeBins})};
    }

    Tool welch(const SpectralOptions& spectral) const {
        return {device, signal::welch(device, type, shape, spectral)};
    }

    Tool crossSpectrum(const SpectralOptions& spectral) const {
        return {device, signal::crossSpectrum(device, type, shape, spectral)};
    }

    Tool hilbert(std::int64_t length, int axis) const {
        return {device, signal::hilbert(device, type, shape, {length, axis, Planning::Cached})};
    }

    Tool resample(std::int64_t length, const std::vector<double>& window, int axis) const {
        return {device, signal::resample(device, type, shape, length, {window, axis, Planning::Cached})};
    }

    Tool chirpZ(std::int64_t points, std::optional<std::complex<double>> ratio, std::complex<double> start,
                int axis) const {
        return {device, signal::chirpZ(device, type, shape, {points, ratio, start, axis, Planning::Cached})};
    }

    Device device;
    Type type;
    Shape shape;
};

} // namespace

void bindSignal(nb::module_& module) {
    nb::class_<SpectralOptions>(module, "SpectralOptions")
        .def("__init__",
             [](SpectralOptions* options, const std::vector<double>& window, std::int64_t overlap,
                std::int64_t length, int detrend, int scaling, double rate, bool oneSided, int axis) {
                 new (options) SpectralOptions{{},
                                               overlap,
                                               length,
                                               window,
                                               static_cast<Detrend>(detrend),
                                               static_cast<Scaling>(scaling),
                                               rate,
                                               oneSided,
                                               axis,
                                               Planning::Cached};
             });

    nb::class_<Tool>(module, "Tool")
        .def("apply", &Tool::apply)
        .def_prop_ro("result_shape", [](const Tool& tool) { return tool.plan.outputShape(); })
        .def_prop_ro("result_type", [](const Tool& tool) { return numpyNameOf(tool.plan.outputType()); });

    nb::class_<Signals>(module, "Signals")
        .def("__init__", [](Signals* signals, const Device& device, std::string_view type,
                            const Shape& shape) { new (signals) Signals{device, typeNamed(type), shape}; })
        .def("stft", &Signals::stft, WithoutGil())
        .def("inverse_stft", &Signals::inverseStft, WithoutGil())
        .def("spectrogram", &Signals::spectrogram, WithoutGil())
        .def("welch", &Signals::welch, WithoutGil())
        .def("cross_spectrum", &Signals::crossSpectrum, WithoutGil())
        .def("hilbert", &Signals::hilbert, WithoutGil())
        .def("resample", &Signals::resample, WithoutGil())
        .def("chirp_z", &Signals::chirpZ, nb::arg("points"), nb::arg("ratio").none(), nb::arg("start"),
             nb::arg("axis"), WithoutGil());
}

} // namespace gpuconv::python
