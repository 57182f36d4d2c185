#pragma once

#include <gpuconv/apply_options.hpp>
#include <gpuconv/convolution_spec.hpp>
#include <gpuconv/device.hpp>
#include <gpuconv/fft.hpp>
#include <gpuconv/plan_cache.hpp>
#include <gpuconv/view.hpp>

#include <vector>

namespace gpuconv {

/// Convolves in one call, on the device that holds the views, or on `Device::open()` if all are host memory.
///
/// Its plan comes from the plan cache, and serves a whole class of lengths, so a new length seldom compiles.
/// The kernel is transformed anew on each call; a `Convolution` avoids that. If the device's memory runs out,
/// it empties the cache and tries once more. Safe to call from many threads.
GPUCONV_API void convolve(const ConstView& input, const ConstView& kernel, const View& output,
                          const ConvolutionSpec& spec);

/// The same, on a given device.
GPUCONV_API void convolve(const Device& device, const ConstView& input, const ConstView& kernel,
                          const View& output, const ConvolutionSpec& spec, const ApplyOptions& options = {});

/// What `Convolution::adjoint` does, in one call. `prepared` is the kernel, or with `prepareInput` the input.
/// `from` is laid out as the spec's output, and `to` as its other operand.
GPUCONV_API void convolveAdjoint(const Device& device, const ConstView& prepared, const ConstView& from,
                                 const View& to, const ConvolutionSpec& spec,
                                 const ApplyOptions& options = {});

/// What an `Fft` does, in one call. Lengths with a large prime factor share their plans.
GPUCONV_API void transform(const Device& device, const ConstView& input, const View& output,
                           const FftSpec& spec, const ApplyOptions& options = {});

/// Convolves two sequences.
template <class T, detail::If<detail::isElement<T>> = true>
std::vector<T> convolve(const std::vector<T>& input, const std::vector<T>& kernel, Mode mode = Mode::Full) {
    const auto shapeOf = [](const std::vector<T>& values) {
        return Shape{static_cast<std::int64_t>(values.size())};
    };
    const auto spec = ConvolutionSpec(typeOf<T>, shapeOf(input), shapeOf(kernel)).mode(mode);
    std::vector<T> output(static_cast<std::size_t>(spec.outputShape().front()));
    convolve(input, kernel, output, spec);
    return output;
}

} // namespace gpuconv
