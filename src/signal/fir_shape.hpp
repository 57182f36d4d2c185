#pragma once

#include <gpuconv/convolution_spec.hpp>
#include <gpuconv/signal/fir.hpp>

namespace gpuconv::signal {

/// A filter's checked options, with its types and its number of taps.
struct FirShape : FirOptions {
    /// Throws `InvalidArgument` or `LimitExceeded`.
    FirShape(Type ofSamples, const ConstView& allTaps, const FirOptions& options);

    /// With `count` of the taps, for a generated input whose last two axes are channels and time. It keeps
    /// the outputs that need no sample beyond those, and stores none by itself.
    ConvolutionSpec convolution(const Shape& input, std::int64_t count) const;

    /// The taps from one on, in the channels from one on.
    ConstView tapsFrom(const ConstView& all, std::int64_t channel, std::int64_t tap) const {
        return all.subview((tapsPerChannel ? channel * taps : 0) + tap);
    }

    Type sampleType;
    Type tapType;
    Type outputType;
    Type sumType;      ///< That of arithmetic, which is double for wide integers too.
    std::int64_t taps; ///< Of one channel.
};

} // namespace gpuconv::signal
