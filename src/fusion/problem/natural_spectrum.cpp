#include "fusion/problem/natural_spectrum.hpp"

#include "support/integers.hpp"

namespace gpuconv::fusion {
NaturalSpectrum::NaturalSpectrum(const Problem& problem, Order order, Type elementType)
    : lines(problem.axes.size()), type(elementType) {
    std::int64_t stride = 1;
    for (int a = static_cast<int>(lines.size()) - 1; a >= 0; --a) {
        const Axis& axis = problem.axes[a];
        if (!axis.isConvolved()) {
            lines[a] = Line::plain(axis.filter.count, stride);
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
        if (const std::int64_t period = axis.filter.period; axis.isConvolved()) {
            axis.filter = period > 0 ? Line::plain(period, 0, -(period / 2))
                                     : Line::plain(axis.lags.size(), 0, axis.lags.low);
            axis.filter.period = period;
        }
    }
    problem.filter = {problem.isReal ? realOf(problem.type) : problem.type, problem.filter.isMatrix};
    makeDense(problem, filterArray);
    return problem;
}

Problem tapsToSpectrum(const Problem& dense, const NaturalSpectrum& spectrum) {
    Problem problem{.input = {.type = dense.filter.type, .temporary = dense.filter.temporary},
                    .output = {spectrum.type},
                    .type = dense.type,
                    .isReal = dense.isReal,
                    .kind = Problem::Kind::Forward};
    for (std::size_t a = 0; a < dense.axes.size(); ++a) {
        const Axis& axis = dense.axes[a];
        problem.axes.push_back(
            {.input = Line::plain(axis.filter.count, axis.filter.stride, axis.filter.first),
             .output = spectrum.lines[a],
             .kind = axis.isConvolved() ? Axis::Kind::Convolved : Axis::Kind::Batch,
             .extent = {axis.filter.count},
             .ordinal = axis.ordinal,
             .grid = axis.grid});
    }
    return problem;
}

Problem spectrumToTaps(const Problem& dense, const NaturalSpectrum& spectrum) {
    Problem problem = tapsToSpectrum(dense, spectrum);
    problem.kind = Problem::Kind::Inverse;
    std::swap(problem.input, problem.output);
    for (Axis& axis : problem.axes) {
        std::swap(axis.input, axis.output);
        problem.scale /= axis.isConvolved() ? static_cast<double>(axis.grid) : 1;
    }
    return problem;
}

} // namespace gpuconv::fusion
