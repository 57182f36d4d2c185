#include "signal/lines.hpp"

#include "support/fail.hpp"
#include "support/integers.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

namespace gpuconv::signal {

std::int64_t Signals::size() const {
    return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, cappedProduct);
}

Lines::Lines(Type ofSamples, const Shape& shape, int alongAxis)
    : signals{ofSamples, shape},
      axis(alongAxis < 0 ? alongAxis + static_cast<int>(shape.size()) : alongAxis) {
    sizeOf(ofSamples); // Throws if the value is not a valid `Type`.
    if (axis < 0 || axis >= std::ssize(shape)) {
        fail(ErrorCode::InvalidArgument, "the signals have shape {}, and so no axis {}", shape, alongAxis);
    }
    for (int a = 0; a < std::ssize(shape); ++a) {
        std::int64_t& part = a < axis ? outer : a == axis ? length : inner;
        part = cappedProduct(part, checkedLength("extent of an axis of the signals", shape[a]));
    }
    checkedLength("number of samples", signals.size());
}

Lines Lines::with(Type ofSamples, std::int64_t samples) const {
    Shape other = signals.shape;
    other[axis] = samples;
    return {ofSamples, other, axis};
}

std::int64_t checkedLength(std::string_view name, std::int64_t length) {
    if (length < 1) {
        fail(ErrorCode::InvalidArgument, "the {} is {}; it must be at least 1", name, length);
    }
    if (length > maxElements) {
        fail(ErrorCode::LimitExceeded, "the {} is beyond the limit of {}", name, maxElements);
    }
    return length;
}

double checkedSampleRate(double rate) {
    if (!std::isfinite(rate) || rate <= 0) {
        fail(ErrorCode::InvalidArgument, "the sample rate is {}; it must be finite and positive", rate);
    }
    return rate;
}

} // namespace gpuconv::signal
