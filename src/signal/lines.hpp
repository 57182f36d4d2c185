#pragma once

#include "support/element_type.hpp"

#include <gpuconv/operation.hpp>

namespace gpuconv::signal {

/// The type and the shape of a dense array, as the caller sees it.
struct Signals {
    Type type;
    Shape shape;

    /// The number of elements, capped at `maxElements` + 1 so that it cannot overflow.
    std::int64_t size() const;
};

/// A dense array, seen as a batch of one-dimensional signals along one axis. Whatever its rank, plans give it
/// three axes: `outer` merges the axes before that one, `inner` merges those after it, and the samples come
/// last. For example, the shape {2, 3, 100, 5} along axis 2 has `outer` 6, `inner` 5 and `length` 100.
struct Lines {
    /// A negative axis counts from the end. Throws `InvalidArgument` or `LimitExceeded` for a bad type, shape
    /// or axis.
    Lines(Type ofSamples, const Shape& shape, int alongAxis);

    /// A batch of as many signals, but of another type and length.
    Lines with(Type ofSamples, std::int64_t samples) const;

    Type type() const { return signals.type; }

    /// The floating-point type of results that are computed from these samples. It is complex if they are.
    Type valueType() const { return isComplex(type()) ? type() : realOf(type()); }

    Shape shape() const { return {outer, inner, length}; }
    Strides strides() const { return {length * inner, 1, inner}; }
    Array array(std::string name) const { return Array(std::move(name), type(), shape()).strides(strides()); }

    Signals signals;
    int axis;
    std::int64_t outer = 1;
    std::int64_t length = 1;
    std::int64_t inner = 1;
};

/// The index of sample number `sample` in an array from `Lines::array`, within the signal that `stage` is in.
/// The first two axes of the stage must be the outer and the inner one.
inline std::vector<Expr> inLine(const Sample& stage, const Expr& sample) {
    return {stage.index(0), stage.index(1), sample};
}

/// Returns `length`. Throws `InvalidArgument` if it is below 1, and `LimitExceeded` if it is above
/// `maxElements`.
std::int64_t checkedLength(std::string_view name, std::int64_t length);

/// Returns `rate`. Throws `InvalidArgument` unless it is finite and positive.
double checkedSampleRate(double rate);

} // namespace gpuconv::signal
