#pragma once

#include <gpuconv/signal/plan.hpp>

#include <complex>

/// Transforms of whole signals, along one axis. A negative one counts from the end.
namespace gpuconv::signal {

struct HilbertOptions {
    /// The signal is cut or padded with zeros to this length. The default is its own.
    std::optional<std::int64_t> length = {};
    int axis = -1;

    Planning planning = Planning::Exact;
};

/// The analytic signal of a real one: its imaginary part is the Hilbert transform.
GPUCONV_API Plan hilbert(const Device& device, Type type, const Shape& shape,
                         const HilbertOptions& options = {});

struct ResampleOptions {
    /// If there is one, a gain for each of the input's frequencies, in the order of `numpy.fft.fftfreq`.
    std::vector<double> window = {};

    /// SciPy's default is 0.
    int axis = -1;

    Planning planning = Planning::Exact;
};

/// One period of a signal at `length` samples, with its spectrum cut or padded with zeros.
GPUCONV_API Plan resample(const Device& device, Type type, const Shape& shape, std::int64_t length,
                          const ResampleOptions& options = {});

struct ChirpZOptions {
    /// The default is the signal's length.
    std::optional<std::int64_t> points = {};

    /// w. The default is exp(-2 pi i / points). Off the unit circle, digits are lost as |w|^(length^2 / 2)
    /// leaves 1, and a plan that would lose half of them is refused.
    std::optional<std::complex<double>> ratio = {};

    /// a.
    std::complex<double> start = 1;

    int axis = -1;

    Planning planning = Planning::Exact;
};

/// `X[k] = sum_n x[n] a^-n w^(n k)`
GPUCONV_API Plan chirpZ(const Device& device, Type type, const Shape& shape,
                        const ChirpZOptions& options = {});

struct ZoomOptions {
    /// The default is the signal's length.
    std::optional<std::int64_t> points = {};

    double sampleRate = 2;

    /// The last point is at the band's end, not a step before it.
    bool endpoint = false;

    int axis = -1;

    Planning planning = Planning::Exact;
};

/// The Fourier transform at evenly spaced frequencies from `low` to `high`.
GPUCONV_API Plan zoomFft(const Device& device, Type type, const Shape& shape, double low, double high,
                         const ZoomOptions& options = {});

} // namespace gpuconv::signal
