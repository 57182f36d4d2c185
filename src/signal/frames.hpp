#pragma once

#include "signal/plan_state.hpp"

#include <gpuconv/buffer.hpp>
#include <gpuconv/signal/spectral.hpp>

namespace gpuconv::signal {

/// What a tool takes where its options are silent.
struct FrameDefaults {
    double tukeyAlpha = 1; ///< That is a Hann window.
    std::int64_t overlapDivisor = 2;
    Detrend detrend = Detrend::Constant;
    Scaling scaling = Scaling::Density;
};

/// How signals are cut into frames. A plan over them has the axes outer, inner, frames and, last, the samples
/// of a frame. It generates its input from arrays of `lines`, and from the array "window".
struct Frames {
    static constexpr int frameAxis = 2;

    /// Throws `InvalidArgument` or `LimitExceeded`.
    Frames(const Device& device, Lines signals, const SpectralOptions& options, const FrameDefaults& defaults,
           const StftOptions& ends = {.extension = Extension::None, .padded = false});

    /// That of the samples in the transforms, which is complex if the spectra are two-sided.
    Type type() const { return isOneSided ? realOf(lines.type()) : complexOf(lines.type()); }

    /// The same, but in double for wide integers.
    Type arithmeticType() const {
        return isOneSided ? arithmeticOf(lines.type()) : complexOf(arithmeticOf(lines.type()));
    }

    std::int64_t bins() const { return isOneSided ? transformLength / 2 + 1 : transformLength; }

    /// Of so many frames, as they lie in the signals.
    Shape shape(std::int64_t frames) const { return {lines.outer, lines.inner, frames, segment}; }
    Strides strides() const { return {lines.length * lines.inner, 1, hop * lines.inner, lines.inner}; }

    /// The spectra of all frames: as the caller sees them, and as they lie along a plan's axes.
    Signals spectra(Type ofBins, FrameAxis order) const;
    Strides spectrumStrides(FrameAxis order) const;

    /// The stage's sample of a frame, from the array of this name. It is 0 where the condition is false.
    Expr sample(const Sample& s, const std::string& name, const Expr& frame,
                const Expr& condition = true) const;

    /// Takes the trend out of the stage's value, and multiplies it by the array "window".
    Operation<Sample> taper() const;

    /// The window, times a factor.
    Buffer windowTable(const Device& device, double factor) const;

    /// 2 for a bin that stands for its negative frequency too; else 1.
    Expr multiplicity(const Bin& bin) const;

    Ticks frequencies() const;
    Ticks times() const;

    Lines lines;
    std::int64_t segment = 0;
    std::int64_t hop = 0;
    std::int64_t transformLength = 0;
    std::int64_t margin = 0; ///< The samples of the extension at each end.
    std::int64_t count = 0;
    std::vector<double> window;
    double amplitudeScale = 1; ///< On a spectrum.
    double sampleRate;
    Detrend detrend;
    Extension extension;
    bool isOneSided;
};

} // namespace gpuconv::signal
