#pragma once

#include <gpuconv/convolution_spec.hpp>
#include <gpuconv/device.hpp>
#include <gpuconv/stream.hpp>
#include <gpuconv/view.hpp>

#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace gpuconv {

namespace detail {
struct PreparedFilter;
} // namespace detail

/// How a spectrum is passed.
class SpectrumOptions {
public:
    /// Frequency 0 is at index length / 2, as after `fftshift`, on every axis but the halved one of real
    /// data. The default is natural order, with frequency 0 first.
    SpectrumOptions& centred() & {
        state_.centred = true;
        return *this;
    }

    /// The default is the device's own stream.
    SpectrumOptions& stream(const Stream& stream) & {
        state_.stream = stream;
        return *this;
    }

    // On a temporary, each setter returns the object itself, so that a reference to the result stays valid.

    SpectrumOptions centred() && { return std::move(centred()); }
    SpectrumOptions stream(const Stream& stream) && { return std::move(this->stream(stream)); }

private:
    friend struct detail::Access;

    struct State {
        bool centred = false;
        std::optional<Stream> stream;
    };

    State state_;
};

/// A kernel as plans use it: transformed, in device memory, in a private order. It is a handle: copies, and
/// the plans that use it, all see each change. A change keeps no reference to its argument. It runs after
/// the earlier calls of those plans and before the later ones, on any threads and streams.
class GPUCONV_API PreparedKernel {
public:
    /// Has room for the kernel of `spec`, laid out as suits that problem.
    PreparedKernel(const Device& device, const ConvolutionSpec& spec);

    PreparedKernel& setTaps(const ConstView& taps) &;
    PreparedKernel& setTaps(const ConstView& taps, const Stream& stream) &;

    /// One view for each entry, with `separateEntries`. Those of absent entries may be empty.
    PreparedKernel& setTaps(const std::vector<ConstView>& entries) &;
    PreparedKernel& setTaps(const std::vector<ConstView>& entries, const Stream& stream) &;

    /// A spectrum is the unscaled forward transform of the taps on the spec's grid, with the origin at index
    /// 0. It is dense, of just the spec's `spectrumShape()`, and complex, in the precision of the plan's
    /// arithmetic. The first call of each kind compiles kernels.
    ///
    /// `setSpectrum` also takes a real array. Along a circular axis it needs a `transformLength`, or a kernel
    /// of at least N taps.
    PreparedKernel& setSpectrum(const ConstView& spectrum, const SpectrumOptions& options = {}) &;
    void getSpectrum(const View& spectrum, const SpectrumOptions& options = {}) const;

    // On a temporary, each setter returns the object itself, so that a reference to the result stays valid.

    PreparedKernel setTaps(const ConstView& taps) && { return std::move(setTaps(taps)); }
    PreparedKernel setTaps(const ConstView& taps, const Stream& stream) && {
        return std::move(setTaps(taps, stream));
    }
    PreparedKernel setTaps(const std::vector<ConstView>& entries) && { return std::move(setTaps(entries)); }
    PreparedKernel setTaps(const std::vector<ConstView>& entries, const Stream& stream) && {
        return std::move(setTaps(entries, stream));
    }
    PreparedKernel setSpectrum(const ConstView& spectrum, const SpectrumOptions& options = {}) && {
        return std::move(setSpectrum(spectrum, options));
    }

private:
    friend struct detail::Access;

    explicit PreparedKernel(std::shared_ptr<detail::PreparedFilter> state);

    std::shared_ptr<detail::PreparedFilter> state_;
};

} // namespace gpuconv
