#pragma once

#include <gpuconv/convolution_spec.hpp>
#include <gpuconv/signal/fir.hpp>

namespace gpuconv::signal {

/// A filter's checked options, with its types and its number of taps.
struct FirShape : FirOptions {
    /// Throws `InvalidArgument` or `LimitExceeded`.
    FirShape(Type ofSamples, const ConstView& allTaps, const FirOptions& options);

    /// The spec of a convolution with `count` of the filter's taps, for an input of this shape whose last two
    /// axes are channel and time. It computes only the valid outputs, which need no sample outside that
    /// input. It loads and stores nothing by itself: the caller adds operations that do.
    ConvolutionSpec convolution(const Shape& input, std::int64_t count) const;

    /// The part of `all`, the taps of all channels, that starts at this tap of this channel.
    ConstView tapsFrom(const ConstView& all, std::int64_t channel, std::int64_t tap) const {
        return all.subview((tapsPerChannel ? channel * taps : 0) + tap);
    }

    Type sampleType;
    Type tapType;
    Type outputType;

    /// The type that sums are computed in. Unlike `outputType`, it is double for integers of 32 or 64 bits
    /// too.
    Type sumType;

    std::int64_t taps; ///< The number of taps of one channel.
};

} // namespace gpuconv::signal
