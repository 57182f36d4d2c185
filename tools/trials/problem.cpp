#include "trials/problem.hpp"

#include "trials/index_map.hpp"

#include <algorithm>

namespace gpuconv::trials {
namespace {

int signOf(Parity parity) {
    return parity == Parity::Even ? 1 : -1;
}

Shape withRank(Shape shape, std::size_t rank) {
    shape.insert(shape.begin(), rank - shape.size(), 1);
    return shape;
}

/// The mode's s, for taps in ascending order.
std::int64_t presetOrigin(Mode mode, std::int64_t samples, std::int64_t taps, bool correlate) {
    const std::int64_t origin = mode == Mode::Same    ? (taps - 1) / 2
                                : mode == Mode::Valid ? std::min(samples, taps) - 1
                                                      : 0;
    return correlate && mode != Mode::Circular ? taps - 1 - origin : origin;
}

std::int64_t presetOutputs(Mode mode, std::int64_t samples, std::int64_t taps) {
    return mode == Mode::Full    ? samples + taps - 1
           : mode == Mode::Valid ? std::abs(samples - taps) + 1
                                 : samples;
}

void setGeometry(Axis& axis, const Trial& trial, const AxisOptions& options) {
    axis.mode = options.mode.value_or(trial.mode);
    axis.order = options.lags.value_or(trial.lags.value_or(Lags::Ascending));
    axis.boundary = options.boundary.value_or(trial.boundary.value_or(Boundary::Zero));
    axis.grid = options.transformLength.value_or(0);

    axis.up = options.upsample.value_or(1);
    axis.down = options.decimate.value_or(1);
    axis.dilation = options.dilate.value_or(1);

    const std::int64_t given = axis.order == Lags::NonNegative ? 2 * axis.elements - 1 : axis.elements;
    const std::int64_t taps = (given - 1) * axis.dilation + 1;
    const std::int64_t samples =
        axis.mode == Mode::Full || axis.mode == Mode::Valid ? axis.span() : axis.samples * axis.up;
    const std::int64_t preset = presetOrigin(axis.mode, samples, taps, trial.correlate);
    const std::int64_t origin =
        axis.order == Lags::Ascending ? options.origin.value_or(preset) : given / 2 * axis.dilation;
    axis.lags = {-origin, taps};
    axis.window = {0, presetOutputs(axis.mode, samples, taps)};
    if (axis.order != Lags::Ascending && (axis.mode == Mode::Full || axis.mode == Mode::Valid)) {
        axis.window.first = trial.correlate ? origin - preset : preset - origin;
    }
    axis.window = options.window.value_or(axis.window);

    if (axis.mode == Mode::Circular) {
        axis.boundary = Boundary::Wrap;
        axis.periodic = taps == samples && !axis.hasSteps();
        axis.grid = !axis.hasSteps() || trial.filters ? samples : axis.grid;
    }
    if (axis.boundary == Boundary::Constant && trial.constant == 0.0) {
        axis.boundary = Boundary::Zero;
    }
}

} // namespace

Range hull(Range a, Range b) {
    const std::int64_t first = std::min(a.first, b.first);
    return {first, std::max(a.last(), b.last()) - first + 1};
}

std::int64_t Axis::lagOf(std::int64_t element) const {
    if (order == Lags::Ascending) {
        return lags.first + element * dilation;
    }
    return (element * dilation <= lags.last() ? element : element - elements) * dilation;
}

std::int64_t Axis::elementOf(std::int64_t lag) const {
    if (order == Lags::Ascending) {
        return (lag - lags.first) / dilation;
    }
    return order == Lags::Wrapped ? modulo(lag / dilation, elements) : std::abs(lag) / dilation;
}

Problem::Problem(const Trial& trial)
    : matrix(trial.matrix), correlate(trial.correlate), constant(trial.constant),
      real(!isComplex(trial.typeOfInput()) && !isComplex(trial.typeOfKernel()) &&
           !(trial.filters && isComplex(trial.typeOfOutput()))),
      fillsGrid(trial.filters || !trial.prepareInput), ignoresZeroTaps(trial.ignoreZeroTaps),
      isSpoiled(trial.spoiled != Trial::Spoiled::None) {
    addAxes(trial);

    std::vector<AxisOptions> options(axes.size());
    for (const AxisOptions& along : trial.along) {
        options[positionOf(along.axis)] = along;
    }
    for (std::size_t a = 0; a < axes.size(); ++a) {
        if (axes[a].convolved) {
            setGeometry(axes[a], trial, options[a]);
        }
    }
    for (const int axis : trial.summedAxes) {
        axes[positionOf(axis)].window.count = 1;
    }
    addPromises(trial);
}

int Problem::positionOf(int number) const {
    const auto axis = static_cast<int>(modulo(number, rank_));
    return matrix && axis > rowAxis ? axis + 1 : axis;
}

void Problem::addAxes(const Trial& trial) {
    const int extraAxis = matrix == Matrix::Full ? 1 : 0;
    const int kernelRank = static_cast<int>(trial.kernel.size()) - extraAxis;
    rank_ = std::max(static_cast<int>(trial.input.size()), kernelRank);
    Shape input = withRank(trial.input, rank_);
    Shape kernel = withRank(trial.kernel, rank_ + extraAxis);

    std::vector<bool> convolved(rank_);
    for (const int axis : trial.axes) {
        convolved[modulo(axis, rank_)] = true;
    }
    if (trial.axes.empty()) {
        std::fill_n(convolved.rbegin(), kernelRank, true);
    }

    if (matrix) {
        const auto first = static_cast<int>(std::ranges::find(convolved, true) - convolved.begin());
        rowAxis = static_cast<int>(
            modulo(trial.channelAxis.value_or(trial.axes.empty() ? first : first - 1), rank_));
        convolved[rowAxis] = false;
        convolved.insert(convolved.begin() + rowAxis, false);
        input.insert(input.begin() + rowAxis, 1);
        kernel.insert(kernel.begin() + rowAxis + 1, 1 - extraAxis, 1);
    }

    for (std::size_t a = 0; a < input.size(); ++a) {
        axes.push_back({convolved[a], input[a], kernel[a], {0, std::max(input[a], kernel[a])}});
    }
    if (matrix) {
        axes[rowAxis].window.count = isTriangle() ? input[rowAxis + 1] : kernel[rowAxis];
        axes[rowAxis + 1].window.count = 1;
    }
}

void Problem::addPromises(const Trial& trial) {
    absent.resize(matrix ? axes[rowAxis].elements * axes[rowAxis + 1].elements : 1);
    for (const Entry& entry : trial.absent) {
        absent[entryOf(entry.row, entry.column)] = true;
    }

    for (Axis& axis : axes) {
        axis.parity.resize(absent.size());
    }
    for (const AxisOptions& along : trial.along) {
        if (along.parity) {
            std::ranges::fill(axes[positionOf(along.axis)].parity, signOf(*along.parity));
        }
    }
    for (const auto& [entry, axis, parity] : trial.parities) {
        axes[positionOf(axis)].parity[entryOf(entry.row, entry.column)] = signOf(parity);
    }
}

Shape Problem::inputShape() const {
    return tabulated(std::ssize(axes), [&](std::int64_t a) { return axes[a].samples; });
}

Shape Problem::kernelShape() const {
    return tabulated(std::ssize(axes), [&](std::int64_t a) { return axes[a].elements; });
}

Shape Problem::outputShape() const {
    return tabulated(std::ssize(axes), [&](std::int64_t a) { return axes[a].outputs(); });
}

std::vector<bool> Problem::convolved() const {
    std::vector<bool> flags(axes.size());
    for (std::size_t a = 0; a < axes.size(); ++a) {
        flags[a] = axes[a].convolved;
    }
    return flags;
}

Shape Problem::publicOutputShape() const {
    return tabulated(rank_, [&](std::int64_t a) { return axisNumbered(static_cast<int>(a)).outputs(); });
}

std::int64_t Problem::entryOf(std::int64_t row, std::int64_t column) const {
    const std::int64_t columns = matrix ? axes[rowAxis + 1].samples : 1;
    if (!isTriangle()) {
        return row * columns + column;
    }
    const std::int64_t upper = std::min(row, column);
    return upper * columns - upper * (upper - 1) / 2 + std::abs(column - row);
}

std::int64_t Problem::entryAt(const Index& element) const {
    return matrix ? element[rowAxis] * axes[rowAxis + 1].elements + element[rowAxis + 1] : 0;
}

bool Problem::hasPromises() const {
    return matrix == Matrix::Hermitian || std::ranges::any_of(axes, [](const Axis& axis) {
               return axis.parity != std::vector<int>(axis.parity.size(), 0);
           });
}

Range Problem::matrixLags(const Axis& axis) const {
    return matrix == Matrix::Hermitian ? hull(axis.lags, axis.lags.negated()) : axis.lags;
}

Range Problem::delays(const Axis& axis) const {
    return correlate ? matrixLags(axis).negated() : matrixLags(axis);
}

Range Problem::reach(const Axis& axis) const {
    const Range t = delays(axis);
    return {axis.window.first - t.last(), axis.window.count + t.count - 1};
}

Range Problem::needed(const Axis& axis) const {
    const Range input{0, axis.span()};
    return axis.boundary == Boundary::Zero || axis.mode == Mode::Circular ? input : hull(input, reach(axis));
}

Range Problem::held(const Axis& axis) const {
    const Range least = needed(axis);
    if (!axis.convolved || axis.boundary == Boundary::Zero || !fillsGrid) {
        return least;
    }
    Range grid{-((axis.grid - axis.span()) / 2), axis.grid};
    grid.first += std::max<std::int64_t>(least.last() - grid.last(), 0);
    grid.first -= std::max<std::int64_t>(grid.first - least.first, 0);
    return grid;
}

std::int64_t Problem::shortestGrid(const Axis& axis, Range delays) const {
    const Range there = needed(axis);
    const Range taken{axis.window.first - delays.last(), axis.window.count + delays.count - 1};
    return std::max({there.count, taken.last() - there.first + 1, there.last() - taken.first + 1});
}

bool Problem::dropsTaps() const {
    return std::ranges::any_of(axes, [&](const Axis& axis) {
        return axis.grid > 0 && axis.mode != Mode::Circular && axis.grid < shortestGrid(axis, delays(axis));
    });
}

bool Problem::usesEveryTap() const {
    return std::ranges::all_of(axes, [&](const Axis& axis) {
        const Range useful{axis.window.first - (axis.span() - 1),
                           (axis.outputs() - 1) * axis.down + axis.span()};
        return !axis.convolved || axis.boundary != Boundary::Zero ||
               hull(useful, delays(axis)).count == useful.count;
    });
}

} // namespace gpuconv::trials
