#include "memory.hpp"

namespace gpuconv::python {
namespace {

using namespace signal;

struct Tool {
    Tool(Device onDevice, signal::Plan planned) : device(std::move(onDevice)), plan(std::move(planned)) {}

    void apply(const std::vector<const Memory*>& inputs, const Memory& output, StreamHandle handle) const {
        const View x = inputs.at(0)->viewOn(device);
        const View result = output.viewOn(device);
        const std::optional<Stream> stream = streamOn(device, handle);
        if (inputs.size() == 1) {
            plan->apply(x, result, stream);
        } else {
            plan->apply(x, inputs[1]->viewOn(device), result, stream);
        }
    }

    std::int64_t heldBytes() const {
        std::int64_t bytes = 0;
        for (const PlanInfo& part : plan->parts()) {
            bytes += part.workspaceBytes() + part.kernelBytes();
        }
        return bytes;
    }

    Device device;
    DeviceOwner<signal::Plan> plan;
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
        return {device, signal::hilbert(device, type, shape, {length, axis})};
    }

    Tool resample(std::int64_t length, const std::vector<double>& window, int axis) const {
        return {device, signal::resample(device, type, shape, length, {window, axis})};
    }

    Tool chirpZ(std::int64_t points, std::optional<std::complex<double>> ratio, std::complex<double> start,
                int axis) const {
        return {device, signal::chirpZ(device, type, shape, {points, ratio, start, axis})};
    }

    Device device;
    Type type;
    Shape shape;
};

} // namespace

void bindSignal(nb::module_& module) {
    nb::class_<SpectralOptions>(module, "SpectralOptions")
        .def("__init__", [](SpectralOptions* options, const std::vector<double>& window, std::int64_t overlap,
                            std::int64_t length, int detrend, int scaling, double rate, bool oneSided,
                            int axis) {
            new (options) SpectralOptions{
                {},   overlap,  length, window, static_cast<Detrend>(detrend), static_cast<Scaling>(scaling),
                rate, oneSided, axis};
        });

    nb::class_<Tool>(module, "Tool")
        .def("apply", &Tool::apply, nb::arg("inputs"), nb::arg("output"), nb::arg("stream").none(),
             WithoutGil())
        .def_prop_ro("result_shape", [](const Tool& tool) { return tool.plan->outputShape(); })
        .def_prop_ro("result_type", [](const Tool& tool) { return numpyNameOf(tool.plan->outputType()); })
        .def_prop_ro("held_bytes", &Tool::heldBytes);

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
