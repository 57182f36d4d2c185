#pragma once

#include "support/element_type.hpp"

#include <gpuconv/operation.hpp>

namespace gpuconv::signal {

/// A dense array, as the caller sees it.
struct Signals {
    Type type;
    Shape shape;

    /// As `cappedProduct`.
    std::int64_t size() const;
};

/// Signals along one axis. Plans see them as outer by inner by samples, whatever the rank.
struct Lines {
    /// Throws `InvalidArgument` or `LimitExceeded`.
    Lines(Type ofSamples, const Shape& shape, int alongAxis);

    /// The same batch, with other samples.
    Lines with(Type ofSamples, std::int64_t samples) const;

    Type type() const { return signals.type; }

    /// That of results, which is complex if the samples are.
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

/// The place of a sample in an array of `Lines`, for a stage whose first axes are theirs.
inline std::vector<Expr> inLine(const Sample& stage, const Expr& sample) {
    return {stage.index(0), stage.index(1), sample};
}

/// Gives the number. Throws `InvalidArgument` if it is below 1, and `LimitExceeded` if no array is so long.
std::int64_t checkedLength(std::string_view name, std::int64_t length);

/// Gives the rate. Throws `InvalidArgument` unless it is finite and positive.
double checkedSampleRate(double rate);

} // namespace gpuconv::signal
