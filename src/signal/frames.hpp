#pragma once

#include "signal/plan_state.hpp"

#include <gpuconv/buffer.hpp>
#include <gpuconv/signal/spectral.hpp>

namespace gpuconv::signal {

/// The defaults for what `SpectralOptions` leaves unset, which differ from tool to tool.
struct FrameDefaults {
    /// The default window is a Tukey window with this alpha; 1 makes it a Hann window.
    double tukeyAlpha = 1;

    std::int64_t overlapDivisor = 2; ///< The default overlap is the segment divided by this.
    Detrend detrend = Detrend::Constant;
    Scaling scaling = Scaling::Density;
};

/// How signals are cut into overlapping, windowed frames, for the STFT, the spectrogram and Welch's method. A
/// plan over frames has four axes: the outer and the inner axis of `lines`, the frame, and the sample within
/// the frame. Its operations generate its input from arrays that are laid out as `lines`, and from the array
/// "window".
struct Frames {
    static constexpr int frameAxis = 2;

    /// Checks the options and fills in their defaults. `ends` says how the ends of the signals are extended
    /// and padded. Throws `InvalidArgument` or `LimitExceeded`.
    Frames(const Device& device, Lines signals, const SpectralOptions& options, const FrameDefaults& defaults,
           const StftOptions& ends = {.extension = Extension::None, .padded = false});

    /// The type of the samples that are transformed: real if the spectra are one-sided, and otherwise
    /// complex.
    Type type() const { return isOneSided ? realOf(lines.type()) : complexOf(lines.type()); }

    /// The type that samples are computed in. It is `type()`, except that integers of 32 or 64 bits need
    /// double.
    Type arithmeticType() const {
        return isOneSided ? arithmeticOf(lines.type()) : complexOf(arithmeticOf(lines.type()));
    }

    std::int64_t bins() const { return isOneSided ? transformLength / 2 + 1 : transformLength; }

    /// The shape of a plan's input with this many frames.
    Shape shape(std::int64_t frames) const { return {lines.outer, lines.inner, frames, segment}; }

    /// The strides of a plan's input, in which the frames overlap as they do in the signals.
    Strides strides() const { return {lines.length * lines.inner, 1, hop * lines.inner, lines.inner}; }

    /// The array of the spectra of all frames, in the shape that the caller sees.
    Signals spectra(Type ofBins, FrameAxis order) const;

    /// The strides of the array of `spectra` along a plan's four axes: outer, inner, frame and bin.
    Strides spectrumStrides(FrameAxis order) const;

    /// Loads the sample of `frame` that is at the position of `s` within a frame, from the signals in the
    /// array `name`, with their ends extended. The result is 0 where `condition` is false.
    Expr sample(const Sample& s, const std::string& name, const Expr& frame,
                const Expr& condition = true) const;

    /// An operation that removes each frame's trend, and then multiplies the frame by the array "window".
    Operation<Sample> taper() const;

    /// Uploads the window, multiplied by `factor`, for use as the array "window".
    Buffer windowTable(const Device& device, double factor) const;

    /// The weight of a bin's power: 2 for a bin of a one-sided spectrum that also stands for its negative
    /// frequency, and otherwise 1.
    Expr multiplicity(const Bin& bin) const;

    Ticks frequencies() const;
    Ticks times() const;

    Lines lines;
    std::int64_t segment = 0; ///< The samples in a frame.
    std::int64_t hop = 0;     ///< The samples from the start of one frame to that of the next.
    std::int64_t transformLength = 0;
    std::int64_t margin = 0; ///< The samples by which each end of a signal is extended.
    std::int64_t count = 0;  ///< The frames of one signal.
    std::vector<double> window;
    double amplitudeScale = 1; ///< The factor on a spectrum's amplitudes that gives the chosen `Scaling`.
    double sampleRate;
    Detrend detrend;
    Extension extension;
    bool isOneSided;
};

} // namespace gpuconv::signal
