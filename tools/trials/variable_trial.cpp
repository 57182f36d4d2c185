#include "trials/variable_trial.hpp"

#include "trials/problem.hpp"
#include "trials/random_trial.hpp"

#include <algorithm>
#include <numeric>

namespace gpuconv::trials {

namespace {

/// The trial without the checks that need a plan of its exact shapes.
Trial withoutSharing(Trial trial) {
    trial.sharer.reset();
    trial.getSpectrum = trial.setSpectrum = std::nullopt;
    return trial;
}

bool mayVary(const Trial& trial, const Problem& problem, int number) {
    const Axis& axis = problem.axisNumbered(number);
    const auto missing = std::ssize(problem.publicOutputShape()) - std::ssize(trial.input);
    if (number < missing || (trial.matrix && number == problem.rowAxis) || axis.samples == 1) {
        return false;
    }
    if (!axis.convolved) {
        return axis.elements == 1 && (number > 0 || !trial.items);
    }
    const bool hasWindow = std::ranges::any_of(trial.along, [&](const AxisOptions& along) {
        return along.window && &problem.axisNumbered(along.axis) == &axis;
    });
    return axis.mode != Mode::Circular && axis.grid == 0 &&
           (axis.mode != Mode::Valid || axis.span() > axis.lags.count) &&
           !(trial.inPlace && (hasWindow || axis.hasSteps()));
}

/// Strides for a larger shape, with the same order of axes. They are unchanged up to the first axis that
/// grows.
Strides grown(Strides strides, const Shape& shape, const Shape& bounds) {
    std::vector<std::size_t> order(strides.size());
    std::iota(order.rbegin(), order.rend(), std::size_t{0});
    std::ranges::stable_sort(order, {},
                             [&](std::size_t a) { return std::pair(shape[a] == 1, std::abs(strides[a])); });
    std::int64_t reach = 1;
    bool isOutside = false;
    for (const std::size_t a : order) {
        if ((isOutside && strides[a] != 0) || shape[a] == 1) {
            strides[a] = std::max(reach, std::abs(strides[a]) + 1) * (strides[a] < 0 ? -1 : 1);
        }
        reach += (bounds[a] - 1) * std::abs(strides[a]);
        isOutside = isOutside || (bounds[a] > shape[a] && strides[a] != 0);
    }
    return strides;
}

} // namespace

Trial randomVariableTrial(unsigned seed, const Population& population) {
    for (Dice dice(seed);;) {
        Trial trial = withoutSharing(randomTrial(dice.between(0, 999999999), population));
        const Problem problem(trial);
        for (int a = 0; a < std::ssize(problem.publicOutputShape()) && !trial.prepareInput; ++a) {
            if (const std::int64_t length = problem.axisNumbered(a).samples;
                mayVary(trial, problem, a) && !dice.oneIn(3)) {
                trial.variable.push_back(
                    {a, length, length + dice.between(1, dice.oneIn(3) ? 4 * length : 3)});
            }
        }
        if (!trial.variable.empty()) {
            return trial;
        }
    }
}

Trial randomOneCallTrial(unsigned seed, const Population& population) {
    for (Dice dice(seed);;) {
        Trial trial = withoutSharing(randomTrial(dice.between(0, 999999999), population));
        trial.oneCall = true;

        trial.callerWorkspace = false;
        trial.items.reset();
        trial.memory.reset();
        if (!trial.separateInputs && !trial.separateEntries && !trial.separateOutputs && !trial.planarInput &&
            !trial.planarKernel && !trial.planarOutput) {
            return trial;
        }
    }
}

Trial atBounds(const Trial& trial) {
    const Shape output = Problem(trial).publicOutputShape();
    Trial bounded = trial;
    for (const auto& [axis, length, bound] : trial.variable) {
        bounded.input.end()[axis - std::ssize(output)] = bound;
    }
    bounded.inputStrides = grown(trial.inputStrides, trial.input, bounded.input);
    bounded.outputStrides = grown(trial.outputStrides, output, Problem(bounded).publicOutputShape());
    return bounded;
}

} // namespace gpuconv::trials
