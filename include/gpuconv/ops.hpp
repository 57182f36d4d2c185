#pragma once

#include <gpuconv/operation.hpp>

#include <string>

/// Ready-made operations, built from the public expressions. Frequencies are in cycles a sample.
namespace gpuconv::ops {

/// A literal, or the name of a real parameter.
class GPUCONV_API Number {
public:
    Number(double value) : value_(value) {}
    Number(int value) : value_(value) {}
    Number(std::string parameter) : parameter_(std::move(parameter)) {}
    Number(const char* parameter) : parameter_(parameter) {}

    Expr in(const Sample& sample) const;

private:
    double value_ = 0;
    std::string parameter_;
};

// At any stage

GPUCONV_API Operation<Sample> scale(const Number& factor);

/// Times an array.
GPUCONV_API Operation<Sample> multiply(const Array& factors);

/// The square of the magnitude; and 10 log10 of that, but at least `floor`.
GPUCONV_API Operation<Sample> power();
GPUCONV_API Operation<Sample> decibels(double floor = -300);

// Windows

enum class Window { Hann, Hamming, Blackman, BlackmanHarris, FlatTop, Bartlett };

enum class Sampling {
    Periodic,  ///< For spectra, as `scipy.signal.get_window`.
    Symmetric, ///< For filter design: the first and the last value are equal.
};

/// Times a window over the whole of an axis.
GPUCONV_API Operation<Sample> window(int axis, Window shape, Sampling sampling = Sampling::Periodic);

// At the store

/// Adds the result to what the output holds.
GPUCONV_API Operation<Sample> accumulate();

// In the spectrum. Those without an axis take the length of the frequency vector over all transformed axes.

/// They keep the frequencies up to the cutoff, those above it, and those from `low` to `high`.
GPUCONV_API Operation<Bin> lowPass(const Number& cutoff);
GPUCONV_API Operation<Bin> highPass(const Number& cutoff);
GPUCONV_API Operation<Bin> bandPass(const Number& low, const Number& high);

/// Smooths with a Gaussian of this standard deviation, in samples.
GPUCONV_API Operation<Bin> gaussian(const Number& sigma);

/// With respect to the index. An odd order drops the Nyquist bin.
GPUCONV_API Operation<Bin> derivative(int axis, int order = 1);

/// Delays by a number of samples, which need not be whole. The Nyquist bin takes the real part of its factor.
GPUCONV_API Operation<Bin> shift(int axis, const Number& samples);

/// value / max(abs(value), epsilon): after a correlation, the phase-only cross-power spectrum.
GPUCONV_API Operation<Bin> phaseOnly(const Number& epsilon = 1e-20);

/// Deconvolves: x conj(h) / (norm(h) + noise), in place of the product x h.
GPUCONV_API Operation<Bin> wiener(const Number& noise);

} // namespace gpuconv::ops
