#include "signal/lines.hpp"

#include "support/fail.hpp"
#include "support/integers.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

namespace gpuconv::signal {
namespace {

/// An array of lines as operations declare it, and a sample's place in it.
struct Place {
    Place(const Lines& lines, const Sample& s, const std::string& name, const Expr& sample)
        : array(Array(name, lines.type(), lines.shape()).strides(lines.strides())),
          index{s.index(0), s.index(1), sample} {
        if (lines.isVariable()) {
            const Expr length = lines.lengthIn(s);
            array = Array(name, lines.type(), {lines.signals.size()}).openEnded();
            index = {(s.index(0) * length + sample) * lines.inner + s.index(1)};
            exists = sample > -1 && sample < length;
        }
    }

    Array array;
    std::vector<Expr> index;
    Expr exists = true;
};

} // namespace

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

Lines Lines::upTo(std::int64_t bound, std::string name) const {
    Lines bounded = with(type(), bound > 0 ? bound : length);
    bounded.lengthName = bound > 0 ? std::move(name) : "";
    return bounded;
}

Expr Lines::lengthIn(const Sample& stage) const {
    return isVariable() ? stage.count(lengthName, length) : Expr(length);
}

Expr Lines::gather(const Sample& stage, const std::string& name, const Expr& sample,
                   const Expr& condition) const {
    const Place place(*this, stage, name, sample);
    return stage.gather(place.array, place.index, place.exists && condition);
}

Expr Lines::gatherWithin(const Sample& stage, const std::string& name, const Expr& sample,
                         const Expr& condition) const {
    const Place place(*this, stage, name, sample);
    return stage.gather(place.array, place.index, condition);
}

void Lines::scatter(const Sample& stage, const std::string& name, const Expr& sample, const Expr& value,
                    const Expr& condition) const {
    const Place place(*this, stage, name, sample);
    stage.scatter(place.array, place.index, value, place.exists && condition);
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
