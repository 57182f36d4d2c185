#include "fusion/natural_spectrum.hpp"

#include "support/integers.hpp"

namespace gpuconv::fusion {
namespace {

/// With c(t) = exp(sign i pi t^2 / n), exp(sign 2 pi i j k / n) = c(j) c(k) conj c(k - j).
Axis chirpAxis(const Axis& of, Line from, Line to, int sign) {
    if (!of.isConvolved()) {
        return {.input = from, .output = to, .label = of.label, .extent = to.count};
    }
    const Interval lags = to.stored() - from.stored();
    Line kernel = Line::plain(lags.size(), 0, lags.low);
    kernel.chirp = {of.grid, -sign};
    from.chirp = to.chirp = {of.grid, sign};
    return {from, kernel, to, Axis::Kind::Convolved, Channel::None, of.label, 1, 0, 0, of.ordinal, lags};
}

Problem chirpProblem(Type type, Type from, Type to) {
    return {.input = {from},
            .kernel = {.type = type, .isOnes = true},
            .output = {to},
            .type = type,
            .method = Method::Fft};
}

} // namespace

NaturalSpectrum::NaturalSpectrum(const Problem& problem, Order order, Type elementType)
    : lines(problem.axes.size()), type(elementType) {
    std::int64_t stride = 1;
    for (int a = static_cast<int>(lines.size()) - 1; a >= 0; --a) {
        const Axis& axis = problem.axes[a];
        if (!axis.isConvolved()) {
            lines[a] = Line::plain(axis.kernel.count, stride);
        } else if (problem.isReal && halvedAxis < 0) {
            halvedAxis = a;
            lines[a] = Line::plain(axis.grid / 2 + 1, stride);
        } else {
            lines[a] = Line::plain(axis.grid, stride, order == Order::Centred ? -(axis.grid / 2) : 0);
        }
        stride = cappedProduct(stride, lines[a].count);
    }
}

Problem withDenseTaps(Problem problem) {
    for (Axis& axis : problem.axes) {
        if (const std::int64_t period = axis.kernel.period; axis.isConvolved()) {
            axis.kernel = period > 0 ? Line::plain(period, 0, -(period / 2))
                                     : Line::plain(axis.lags.size(), 0, axis.lags.low);
            axis.kernel.period = period;
        }
    }
    problem.kernel = {problem.isReal ? realOf(problem.type) : problem.type, problem.kernel.isMatrix};
    makeDense(problem, kernelArray);
    return problem;
}

Problem tapsToSpectrum(const Problem& dense, const NaturalSpectrum& spectrum) {
    Problem problem = chirpProblem(dense.type, dense.kernel.type, spectrum.type);
    for (std::size_t a = 0; a < dense.axes.size(); ++a) {
        const Line& taps = dense.axes[a].kernel;
        problem.axes.push_back(chirpAxis(dense.axes[a], Line::plain(taps.count, taps.stride, taps.first),
                                         spectrum.lines[a], -1));
    }
    return problem;
}

Problem spectrumToTaps(const Problem& dense, const NaturalSpectrum& spectrum) {
    Problem problem = chirpProblem(dense.type, spectrum.type, dense.kernel.type);
    for (std::size_t a = 0; a < dense.axes.size(); ++a) {
        const Axis& axis = dense.axes[a];
        const Line& taps = axis.kernel;
        problem.axes.push_back(
            chirpAxis(axis, spectrum.lines[a], Line::plain(taps.count, taps.stride, taps.first), 1));
        problem.scale /= axis.isConvolved() ? static_cast<double>(axis.grid) : 1;
    }
    if (spectrum.halvedAxis >= 0) {
        problem.axes[spectrum.halvedAxis].input.chirp.halvesOwnMirrors = true;
        problem.scale *= 2;
    }
    return problem;
}

} // namespace gpuconv::fusion
