#include <gpuconv/ops.hpp>

#include "operations/tracer.hpp"
#include "operations/windows.hpp"
#include "support/fail.hpp"

#include <numbers>

namespace gpuconv::ops {
namespace {

constexpr double twoPi = 2 * std::numbers::pi;

/// The square of the frequency vector's length.
Expr squaredFrequency(const Bin& bin) {
    const Shape& lengths = stateOf(bin).lengths;
    Expr sum = 0;
    for (int axis = 0; axis < std::ssize(lengths); ++axis) {
        sum = lengths[axis] > 0 ? sum + norm(bin.frequency(axis)) : sum;
    }
    return sum;
}

/// Casts a constant to the plan's precision. Unlike the implicit conversion, this lets it round to 0 or to
/// infinity.
Expr inPrecisionOf(const Sample& sample, const Expr& value) {
    return cast(value, realOf(stateOf(sample).job.problem.type));
}

/// The square of a cutoff, with the cutoff's sign, to compare with `squaredFrequency`. `margin` is 1 for an
/// upper cutoff and -1 for a lower one. It widens the band by a millionth, so that a bin that lies on the
/// cutoff counts as within it, whichever way it was rounded.
Expr signedSquare(const Bin& bin, const Number& cutoff, double margin) {
    return inPrecisionOf(bin, cutoff.in(bin)*abs(cutoff.in(bin)) * (1 + margin * 1e-6));
}

} // namespace

Expr Number::in(const Sample& sample) const {
    return parameter_.empty() ? Expr(value_) : sample.parameter(parameter_);
}

Operation<Sample> scale(const Number& factor) {
    return [=](const Sample& s) { return s.value() * factor.in(s); };
}

Operation<Sample> multiply(const Array& factors) {
    return [=](const Sample& s) { return s.value() * s.read(factors); };
}

Operation<Sample> power() {
    return [](const Sample& s) { return norm(s.value()); };
}

Operation<Sample> decibels(double floor) {
    return [=](const Sample& s) { return max(20 * std::numbers::log10e * log(abs(s.value())), floor); };
}

Operation<Sample> window(int axis, Window shape, Sampling sampling) {
    return [=](const Sample& s) {
        const Tracer& tracer = stateOf(s);
        if (tracer.wholeExtentAlong(tracer.axisNumbered(axis)).isVariable()) {
            const Expr steps = max(s.size(axis) - (sampling == Sampling::Symmetric ? 1 : 0), 1);
            return select(s.size(axis) == 1, s.value(), s.value() * windowAt(shape, s.index(axis) / steps));
        }
        const auto period = static_cast<double>(s.extent(axis) - (sampling == Sampling::Symmetric ? 1 : 0));
        return s.extent(axis) == 1 ? s.value() : s.value() * windowAt(shape, s.index(axis) * (1 / period));
    };
}

Operation<Sample> accumulate() {
    return [](const Sample& s) { return s.value() + s.oldOutput(); };
}

Operation<Bin> lowPass(const Number& cutoff) {
    return
        [=](const Bin& b) { return select(squaredFrequency(b) <= signedSquare(b, cutoff, 1), b.value(), 0); };
}

Operation<Bin> highPass(const Number& cutoff) {
    return
        [=](const Bin& b) { return select(squaredFrequency(b) <= signedSquare(b, cutoff, 1), 0, b.value()); };
}

Operation<Bin> bandPass(const Number& low, const Number& high) {
    return [=](const Bin& b) {
        const Expr square = squaredFrequency(b);
        return select(square >= signedSquare(b, low, -1) && square <= signedSquare(b, high, 1), b.value(), 0);
    };
}

/// The gain is a product of one factor for each axis, not one exponential of a sum, since such factors can be
/// tabulated, or stay the same through a butterfly.
Operation<Bin> gaussian(const Number& sigma) {
    return [=](const Bin& b) {
        const Shape& lengths = stateOf(b).lengths;
        Expr gain = 1.0;
        for (int axis = 0; axis < std::ssize(lengths); ++axis) {
            gain =
                lengths[axis] > 0
                    ? gain * exp(inPrecisionOf(b, -0.5 * norm(twoPi * sigma.in(b))) * norm(b.frequency(axis)))
                    : gain;
        }
        return b.value() * gain;
    };
}

Operation<Bin> derivative(int axis, int order) {
    return [=](const Bin& b) {
        if (order < 0 || order > 16) {
            fail(ErrorCode::InvalidArgument, "the order of a derivative is {}; it must be from 0 to 16",
                 order);
        }
        const Expr derived = b.value() * pow(complex(0, twoPi * b.frequency(axis)), order);
        return order % 2 == 0 ? derived : select(b.isNyquist(axis), 0, derived);
    };
}

Operation<Bin> shift(int axis, const Number& samples) {
    return [=](const Bin& b) {
        // The whole part of the delay turns the phase by a multiple of 1 / length, which integers give
        // exactly.
        const std::int64_t n = b.length(axis);
        const Expr delay = samples.in(b);
        const Expr whole = cast(floor(delay), Type::Int64) % n;
        const Expr turns = b.index(axis) * whole % n / n + b.frequency(axis) * (delay - floor(delay));
        const Expr factor = polar(1, -twoPi * turns);
        return b.value() * select(b.isNyquist(axis), real(factor), factor);
    };
}

Operation<Bin> phaseOnly(const Number& epsilon) {
    return [=](const Bin& b) { return b.value() / max(abs(b.value()), epsilon.in(b)); };
}

Operation<Bin> wiener(const Number& noise) {
    return [=](const Bin& b) {
        return b.inputSpectrum() * conj(b.kernelSpectrum()) / (norm(b.kernelSpectrum()) + noise.in(b));
    };
}

} // namespace gpuconv::ops
