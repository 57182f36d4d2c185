#pragma once

#include "c/status.hpp"
#include "support/checked_enum.hpp"

#include <gpuconv/buffer.hpp>
#include <gpuconv/convolution_spec.hpp>
#include <gpuconv/fft.hpp>

#include <variant>

struct gpuconv_device {
    gpuconv::Device value;
};

struct gpuconv_stream {
    gpuconv::Stream value;
};

struct gpuconv_view {
    gpuconv::View value;
    std::optional<gpuconv::Buffer> buffer = {}; ///< Set only in a view from `gpuconv_buffer_create`.
};

struct gpuconv_spec {
    std::variant<gpuconv::ConvolutionSpec, gpuconv::FftSpec> value;
};

namespace gpuconv::c {

inline const Device& deviceOf(const gpuconv_device* device) {
    return required(device, "device").value;
}

inline Type typeNumbered(gpuconv_type type) {
    return checkedEnum(static_cast<Type>(type), Type::Int64, "type");
}

/// Runs `work` on the `ConvolutionSpec` or the `FftSpec` that the handle holds, and returns the status.
template <class Spec, class Work>
gpuconv_status withEither(Spec* spec, const Work& work) noexcept {
    return guarded([&] { std::visit([&](auto& each) { work(each); }, required(spec, "spec").value); });
}

} // namespace gpuconv::c
