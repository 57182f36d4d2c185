#pragma once

#include <gpuconv/convolution_spec.hpp>
#include <gpuconv/device.hpp>
#include <gpuconv/view.hpp>

#include <vector>

namespace gpuconv {

/// Convolves in one call, on the device that holds the views, or on `Device::open()` if all are host memory.
///
/// The 16 most recent plans are kept, within an eighth of their device's memory. The kernel is transformed
/// anew on each call; a `Convolution` avoids that. If the device's memory runs out, it drops them and
/// tries once more. Safe to call from many threads.
GPUCONV_API void convolve(const ConstView& input, const ConstView& kernel, const View& output,
                          const ConvolutionSpec& spec);

/// The same, on a given device.
GPUCONV_API void convolve(const Device& device, const ConstView& input, const ConstView& kernel,
                          const View& output, const ConvolutionSpec& spec);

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

/// Drops the plans that `convolve` keeps, and their device memory.
GPUCONV_API void releaseCachedPlans();

} // namespace gpuconv
