#include "fusion/plan/pass_builder.hpp"

#include "support/integers.hpp"

#include <algorithm>

namespace gpuconv::fusion {
namespace {

/// The array `view` between two passes, with the extents that it has at this progress. If no factor is done
/// yet, it gives `end`, the chain's source or sink.
ArrayView betweenAt(const Grid& grid, ArrayView view, const Progress& progress, const ArrayView& end) {
    if (progress.remaining == grid.lengths) {
        return end;
    }
    const std::vector<std::int64_t> extents = extentsAt(grid, progress, end);
    for (std::size_t a = 0; a < view.axes.size(); ++a) {
        view.axes[a] = AxisMap::whole(extents[a], view.axes[a].line.stride);
        view.axes[a].length = std::max(extents[a], progress.remaining[a]);
    }
    return view;
}

/// Appends the digits of one axis, and a forward stage for each of its factors. The factors of earlier passes
/// are one digit, unless the pass sees frequencies. If `live` is positive, the axis is still untransformed
/// after this pass, and has that many positions.
void addAxis(PassWork& pass, int axis, const Progress& before, std::span<const Factor> factors,
             std::int64_t live, bool seesFrequencies) {
    std::int64_t weight = before.bins[axis] * before.remaining[axis];
    std::int64_t frequencyWeight = 1;
    const auto add = [&](std::int64_t radix, std::int64_t extent) {
        pass.digits.push_back({.axis = axis,
                               .extent = {extent},
                               .weight = weight,
                               .frequencyWeight = frequencyWeight,
                               .radix = radix});
        frequencyWeight *= radix;
    };

    for (const auto& [doneAxis, butterfly] : before.done) {
        if (doneAxis == axis && seesFrequencies) {
            weight /= butterfly.bins();
            add(butterfly.radix, butterfly.bins());
        }
    }
    weight = before.remaining[axis];
    if (!seesFrequencies && before.bins[axis] > 1) {
        add(1, before.bins[axis]);
    }

    for (const auto& [factorAxis, butterfly] : factors) {
        if (factorAxis == axis) {
            weight /= butterfly.radix;
            pass.stages.push_back({static_cast<int>(pass.digits.size()), butterfly, {Step::Forward}});
            add(butterfly.radix, butterfly.bins());
        }
    }
    if (const std::int64_t rest = live > 0 ? live : weight; rest > 1) {
        pass.digits.push_back({axis, {rest}});
    }
}

/// If the runs of the pass lie along the axis of its last digit, splits that digit in two: one that counts
/// along a run, and one that tells the runs apart.
void splitIntoRuns(PassWork& pass) {
    const ArrayView* view = pass.runView();
    if (view == nullptr || pass.digits.empty()) {
        return;
    }
    const auto& [index, distance] = *view->runs();
    const Digit whole = pass.digits.back();
    const Steps& steps = view->axes[whole.axis].steps;
    const std::size_t c = std::ranges::find(pass.coordinates, index) - pass.coordinates.begin();
    if (c < steps.size() && steps[c] != 0 && std::ranges::none_of(pass.digits, &Digit::isRun)) {
        pass.digits.back() = {.axis = whole.axis,
                              .extent = {ceilDivide(whole.extent.bound, distance)},
                              .weight = distance,
                              .frequencyWeight = distance,
                              .isRun = true};
        pass.digits.push_back({whole.axis, {distance}});
    }
}

/// Marks the digit of the channels that a source or a sink holds for another plan. A pass that has a loop of
/// its own holds none.
void markHeld(PassWork& pass) {
    if (std::ranges::any_of(pass.digits, [](const Digit& digit) {
            return digit.extent.bound > 1 && (digit.isRun || digit.isSummed || digit.isMixed);
        })) {
        return;
    }
    for (Digit& digit : pass.digits) {
        digit.isHeld = digit.extent.bound > 1 && (digit.label == pass.source.operand.heldLabel ||
                                                  digit.label == pass.sink.operand.heldLabel);
    }
}

/// Turns the forward stages of a pass into the stages and steps that its role needs.
void assignSteps(std::vector<Stage>& stages, PassRole role) {
    const auto inverted = [](Stage stage) {
        stage.steps = {Step::Inverse};
        return stage;
    };

    switch (role) {
        case PassRole::Forward:
        case PassRole::Analyse:
        case PassRole::Copy: break;
        case PassRole::Sum: stages.back().steps = {Step::Sum}; break;
        case PassRole::Prepare: stages.back().steps.push_back(Step::Keep); break;
        case PassRole::Inverse:
        case PassRole::Synthesise:
        case PassRole::Recall:
            std::ranges::reverse(stages);
            std::ranges::transform(stages, stages.begin(), inverted);
            if (role == PassRole::Recall) {
                stages.front().steps = {Step::Recall, Step::Inverse};
            }
            break;
        case PassRole::Convolve:
            stages.back().steps = {Step::Forward, Step::Multiply, Step::Inverse};
            for (auto s = std::ssize(stages) - 2; s >= 0; --s) {
                stages.push_back(inverted(stages[s]));
            }
    }
}

/// Marks the digits along which the filter is the same, and makes the digits of variable axes variable.
void markBatches(PassWork& pass, const Grid& grid) {
    for (Digit& digit : pass.digits) {
        digit.label = grid.axes[digit.axis].label;
        digit.sharesFilter = grid.filter.axes[digit.axis].length == 1;
        digit.countsFilters =
            !digit.sharesFilter && grid.lengths[digit.axis] == 1 && !grid.axes[digit.axis].isMixed;
        if (digit.extent.bound > 1 && !digit.isRun) {
            digit.extent = grid.axes[digit.axis].extent.withBound(digit.extent.bound);
        }
    }
    pass.axisExtents.resize(grid.axes.size());
    std::ranges::transform(grid.axes, pass.axisExtents.begin(), &GridAxis::extent);
}

/// In the pass that multiplies, marks the digits of sums, banks and mixed channels, and estimates
/// `spectrumBytes`.
void markDigits(PassWork& pass, const Grid& grid) {
    const Mix& mix = grid.entries->mix;
    const int present = mix.entries() - static_cast<int>(mix.absent.size());
    pass.spectrumBytes =
        !grid.hasFilter
            ? 0
            : static_cast<double>(sizeOf(grid.binType) * (grid.filter.operand.isMatrix ? present : 1));
    for (int g = 0; g < std::ssize(grid.axes); ++g) {
        pass.spectrumBytes /= grid.isMirrored(g) ? 2 : 1;
    }

    for (int d = 0; d < std::ssize(pass.digits); ++d) {
        Digit& digit = pass.digits[d];
        const GridAxis& axis = grid.axes[digit.axis];
        digit.isSummed = axis.isSummed;
        digit.isMixed = axis.isMixed;
        digit.isBank = !axis.isSummed && digit.extent.bound > 1 && grid.input.axes[digit.axis].length == 1;
        if (digit.isMixed) {
            (digit.isSummed ? pass.inputDigit : pass.outputDigit) = d;
        } else if (!digit.sharesFilter) {
            pass.spectrumBytes *= static_cast<double>(digit.extent.bound);
        }
    }
}

} // namespace

void Progress::advance(const Factor& factor, std::int64_t keptBins) {
    done.push_back(factor);
    bins[factor.axis] *= keptBins;
    remaining[factor.axis] /= factor.butterfly.radix;
}

void Progress::advance(std::span<const Factor> factors) {
    for (const Factor& factor : factors) {
        advance(factor, factor.butterfly.bins());
    }
}

double remainingValues(const Progress& progress) {
    double values = 1;
    for (const std::int64_t length : progress.remaining) {
        values *= static_cast<double>(length);
    }
    return values;
}

PassWork PassBuilder::pass(const Progress& progress, std::span<const Factor> factors, PassRole role) const {
    Progress later = progress;
    later.advance(factors);

    const bool isInverse =
        role == PassRole::Inverse || role == PassRole::Recall || role == PassRole::Synthesise;
    const bool seesFrequencies = role == PassRole::Analyse || role == PassRole::Synthesise ||
                                 (role == PassRole::Convolve && grid.bins.isSpectral);
    PassWork pass{.type = type,
                  .entries = grid.entries,
                  .coordinates = grid.coordinates,
                  .mayBeInPlace = grid.mayBeInPlace};
    pass.source = role == PassRole::Synthesise ? source
                  : isInverse                  ? betweenAt(grid, after, later, sink)
                                               : betweenAt(grid, before, progress, source);
    pass.sink = role == PassRole::Analyse || (role == PassRole::Convolve && sink.isDropped()) ? sink
                : role == PassRole::Forward ? betweenAt(grid, before, later, source)
                                            : betweenAt(grid, after, progress, sink);
    if (role == PassRole::Convolve) {
        pass.bins = grid.bins;
    }
    if (pass.source.operand.function) {
        pass.totals = grid.totals;
    }

    for (int a = 0; a < std::ssize(grid.lengths); ++a) {
        const std::int64_t live = role == PassRole::Convolve
                                      ? grid.axes[a].extent.bound
                                      : (isInverse || role == PassRole::Sum ? sink : source).axes[a].live();
        addAxis(pass, a, progress, factors, later.remaining[a] == grid.lengths[a] ? live : 0,
                seesFrequencies);
        splitIntoRuns(pass);
    }
    if (seesFrequencies) {
        pass.realDigit = static_cast<int>(std::ranges::find(pass.digits, grid.firstAxis, &Digit::axis) -
                                          pass.digits.begin());
    }
    assignSteps(pass.stages, role);
    markBatches(pass, grid);
    if (role == PassRole::Convolve) {
        markDigits(pass, grid);
    }
    markHeld(pass);
    return pass;
}

std::vector<std::int64_t> extentsAt(const Grid& grid, const Progress& progress, const ArrayView& end) {
    std::vector<std::int64_t> extents(grid.lengths.size());
    for (std::size_t a = 0; a < extents.size(); ++a) {
        const bool untouched = progress.remaining[a] == grid.lengths[a];
        extents[a] = untouched ? end.axes[a].live() : progress.bins[a] * progress.remaining[a];
    }
    return extents;
}

ArrayView denseView(BufferRole role, Type type, std::span<const std::int64_t> extents) {
    ArrayView view{.role = role, .operand = {type}, .axes = std::vector<AxisMap>(extents.size())};
    std::int64_t stride = 1;
    for (auto a = std::ssize(extents) - 1; a >= 0; --a) {
        view.axes[a] = AxisMap::whole(extents[a], stride);
        stride = cappedProduct(stride, extents[a]);
    }
    return view;
}

ArrayView workspaceView(Type type, std::vector<std::int64_t> extents) {
    const std::int64_t row = extents.back();
    extents.back() = roundUp(row, row < 32 ? 1 : (row < 256 ? sectorBytes : cacheLineBytes) / sizeOf(type));
    return denseView(BufferRole::Workspace, type, extents);
}

} // namespace gpuconv::fusion
