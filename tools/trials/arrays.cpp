#include "trials/arrays.hpp"

#include "trials/taps.hpp"

#include <limits>

namespace gpuconv::trials {
namespace {

/// Makes one or two values NaN or infinite.
ExactArray spoiledIf(bool spoils, Dice& dice, ExactArray array) {
    for (int left = spoils ? dice.between(1, 2) : 0; left > 0; --left) {
        const long double infinity = std::numeric_limits<long double>::infinity();
        const auto part =
            dice.pick<long double>({std::numeric_limits<long double>::quiet_NaN(), infinity, -infinity});
        array.values[dice.between(0, static_cast<int>(array.values.size()) - 1)] = {part, part};
    }
    return array;
}

/// The convolved axes of the problem that the kernel's own shape has.
std::vector<std::size_t> factorAxesOf(const Trial& trial, const Problem& problem) {
    const std::size_t own = trial.kernel.size() + (problem.isTriangle() ? 1 : 0);
    std::vector<std::size_t> axes;
    for (std::size_t a = problem.axes.size() - own; a < problem.axes.size(); ++a) {
        if (problem.axes[a].convolved) {
            axes.push_back(a);
        }
    }
    return axes;
}

/// The factors of a separable kernel, joined along the last of their axes, and the way to find an element of
/// one.
struct Factors {
    Factors(const Trial& trial, const Problem& problem)
        : axes(factorAxesOf(trial, problem)), shape(problem.kernelShape()) {
        std::int64_t taps = 0;
        for (const std::size_t a : axes) {
            starts.push_back(taps);
            taps += std::exchange(shape[a], 1);
        }
        shape[axes.back()] = taps;
    }

    /// The element of factor `f` that goes into an element of the product.
    Index placeOf(std::size_t f, Index element) const {
        const std::int64_t along = starts[f] + element[axes[f]];
        for (const std::size_t a : axes) {
            element[a] = 0;
        }
        element[axes.back()] = along;
        return element;
    }

    std::vector<std::size_t> axes;
    Shape shape;
    Index starts;
};

/// Takes the lines of a kernel through one element as factors. They keep its promises if that has lag 0.
ExactArray factorsIn(const ExactArray& kernel, const Factors& factors, const Problem& problem) {
    ExactArray joined(factors.shape);
    forEachIndex(kernel.shape, [&](const Index& element) {
        for (std::size_t f = 0; f < factors.axes.size(); ++f) {
            Index onLine = element;
            for (const std::size_t a : factors.axes) {
                const Axis& axis = problem.axes[a];
                const bool isCentral = problem.matrix == Matrix::Hermitian && axis.hasTap(0);
                onLine[a] = a == factors.axes[f] ? element[a]
                            : isCentral          ? axis.elementOf(0)
                                                 : axis.elements - 1;
            }
            joined[factors.placeOf(f, element)] = kernel[onLine];
        }
    });
    return joined;
}

} // namespace

Shape storedKernelShape(const Trial& trial) {
    if (!trial.separable) {
        return trial.kernel;
    }
    const Problem problem(trial);
    Shape shape = Factors(trial, problem).shape;
    if (problem.isTriangle()) {
        shape.erase(shape.begin() + problem.rowAxis + 1);
    }
    return {shape.end() - std::ssize(trial.kernel), shape.end()};
}

ExactArray randomInput(Dice& dice, const Trial& trial, StridedArray& input) {
    return stored(input, spoiledIf(trial.spoiled == Trial::Spoiled::Input, dice,
                                   noise(dice, Problem(trial).inputShape())));
}

ExactArray randomOutput(Dice& dice, const Trial& trial, StridedArray& output) {
    return stored(output, spoiledIf(trial.spoiled != Trial::Spoiled::None, dice,
                                    noise(dice, Problem(trial).outputShape())));
}

ExactArray randomKernel(Dice& dice, const Trial& trial, StridedArray& kernel) {
    const Problem problem(trial);
    ExactArray taps = noise(dice, problem.kernelShape());
    for (Exact& tap : taps.values) {
        tap =
            trial.ignoreZeroTaps && taps.values.size() > 2 && dice.oneIn(trial.separable ? 12 : 4) ? 0 : tap;
    }
    taps = poisoned(problem, keepingPromises(problem, taps));
    const bool spoils = trial.spoiled == Trial::Spoiled::Kernel;
    if (!trial.separable) {
        return stored(kernel, spoiledIf(spoils, dice, taps));
    }
    const Factors factors(trial, problem);
    const ExactArray joined = stored(kernel, spoiledIf(spoils, dice, factorsIn(taps, factors, problem)));
    forEachIndex(taps.shape, [&](const Index& element) {
        taps[element] = 1;
        bool isZero = false;
        for (std::size_t f = 0; f < factors.axes.size(); ++f) {
            const Exact factor = joined[factors.placeOf(f, element)];
            taps[element] *= factor;
            isZero = isZero || factor == 0.0L;
        }
        taps[element] = isZero && trial.ignoreZeroTaps ? 0 : taps[element];
    });
    return taps;
}

} // namespace gpuconv::trials
