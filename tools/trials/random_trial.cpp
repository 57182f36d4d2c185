#include "trials/random_trial.hpp"

#include "trials/arrays.hpp"
#include "trials/problem.hpp"
#include "trials/random_problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <span>

namespace gpuconv::trials {
namespace {

constexpr std::int64_t mostViews = 28;

/// These keep the interpreter's direct sums, and the oracle's transforms of prime length, quick.
constexpr std::int64_t mostProductsPerElement = 300;
constexpr std::int64_t longestCheckedGrid = 3000;

template <class Predicate>
bool anyConvolved(const Problem& problem, Predicate predicate) {
    return std::ranges::any_of(problem.axes,
                               [&](const Axis& axis) { return axis.convolved && predicate(axis); });
}

bool hasTransformLength(const Trial& trial) {
    return std::ranges::any_of(trial.along,
                               [](const AxisOptions& along) { return along.transformLength.has_value(); });
}

/// Whether the kernel that is prepared for `first` is sure to fit `second`, which differs in geometry.
bool surelyFits(const Trial& first, const Trial& second) {
    const Problem a(first);
    const Problem b(second);
    if (hasTransformLength(first) || !a.usesEveryTap() || anyConvolved(a, [](const Axis& axis) {
            return axis.boundary == Boundary::Wrap || std::gcd(axis.up, axis.down) > 1;
        })) {
        return false;
    }
    return !a.hasPromises() || std::ranges::equal(a.axes, b.axes, [](const Axis& x, const Axis& y) {
        return x.lags.first == y.lags.first && x.periodic == y.periodic;
    });
}

class TrialMaker {
public:
    TrialMaker(unsigned seed, const Population& population)
        : dice_(seed), kinds_(~seed), population_(population) {}

    Trial make() {
        const Needs needs{.sameShape = dice_.oneIn(6), .steps = hasKind(4), .fixedGrid = dice_.oneIn(4)};
        Trial trial = randomProblem(dice_, population_, needs);
        trial.inPlace = needs.sameShape;
        trial.prepareInput = !trial.inPlace && dice_.oneIn(5);

        drawTypes(trial);
        drawKinds(trial);
        drawSums(trial);
        drawConstant(trial);
        drawPlanning(trial);
        drawKernelLayout(trial);
        drawInputLayout(trial);
        drawOutputLayout(trial);
        drawCall(trial);

        if (dice_.oneIn(7)) {
            // A piece holds the zeros of its boundary as values, so a NaN in the prepared operand meets them.
            const bool spoilsPrepared =
                trial.spoiled == (trial.prepareInput ? Trial::Spoiled::Input : Trial::Spoiled::Kernel);
            trial.spoiled = spoilsPrepared ? Trial::Spoiled::None : trial.spoiled;
            trial.onHost = true;
            trial.memory = elementsOf(Problem(trial).outputShape()) * dice_.between(1, 4);
            return trial;
        }
        drawPlanes(trial);
        drawAdjoint(trial);
        if (dice_.oneIn(5)) {
            trial.sharer = std::make_shared<Trial>(sharerOf(trial));
        }
        drawSpectra(trial);
        return trial;
    }

private:
    Type type() {
        return population_.float64 ? dice_.pick(allTypes)
                                   : dice_.pick<Type>({Type::Float32, Type::ComplexFloat32});
    }

    void drawTypes(Trial& trial) {
        trial.type = type();
        if (dice_.oneIn(4)) {
            trial.inputType = type();
            trial.kernelType = type();
        }
        if (dice_.oneIn(8)) {
            trial.outputType =
                population_.float64 && dice_.oneIn(2) ? Type::ComplexFloat64 : Type::ComplexFloat32;
        }
        if (population_.float64 && population_.int64 && dice_.oneIn(12)) {
            trial.type = Type::Float32;
            trial.inputType = dice_.pick<Type>({Type::Int32, Type::UInt32, Type::Int64, Type::Int64});
            trial.kernelType.reset();
            trial.outputType = Type::Int64;
        }
        if (trial.inPlace && trial.typeOfOutput() != trial.typeOfInput()) {
            trial.inputType = trial.outputType = trial.typeOfOutput();
        }
    }

    bool hasKind(int oneIn) { return !population_.isDistributable && kinds_.oneIn(oneIn); }

    void drawKinds(Trial& trial) {
        const Problem problem(trial);
        const auto ownAxes =
            std::span(problem.axes).last(trial.kernel.size() + (problem.isTriangle() ? 1 : 0));
        trial.separable = hasKind(5) && !trial.prepareInput && std::ranges::any_of(ownAxes, &Axis::convolved);
        trial.ignoreZeroTaps = hasKind(8);
        if (hasKind(4) && !isWideInteger(trial.typeOfInput())) {
            trial.spoiled =
                kinds_.oneIn(3) && !problem.hasPromises() ? Trial::Spoiled::Kernel : Trial::Spoiled::Input;
        }
    }

    void drawSums(Trial& trial) {
        const Problem problem(trial);
        for (int a = 0; a < std::ssize(problem.publicOutputShape()) && !trial.inPlace; ++a) {
            const bool isChannel = trial.matrix && a == problem.rowAxis;
            if (!problem.axisNumbered(a).convolved && !isChannel && dice_.oneIn(6)) {
                trial.summedAxes.push_back(a);
            }
        }
    }

    /// Beside separate channels, planar arrays could take too many views.
    void drawPlanes(Trial& trial) {
        if (trial.separateInputs || trial.separateEntries || trial.separateOutputs) {
            return;
        }
        trial.planarInput = isComplex(trial.typeOfInput()) && dice_.oneIn(6);
        trial.planarKernel = isComplex(trial.typeOfKernel()) && dice_.oneIn(6);
        trial.planarOutput =
            trial.inPlace ? trial.planarInput : isComplex(trial.typeOfOutput()) && dice_.oneIn(6);
    }

    void drawConstant(Trial& trial) {
        Trial filled = trial;
        filled.constant = {0.75, isComplex(trial.typeOfInput()) ? -0.5 : 0};
        if (anyConvolved(Problem(filled),
                         [](const Axis& axis) { return axis.boundary == Boundary::Constant; }) &&
            !dice_.oneIn(8)) {
            trial = filled;
        }
    }

    void drawPlanning(Trial& trial) {
        trial.limits = randomLimits(dice_, population_);
        if (dice_.oneIn(4)) {
            return;
        }

        trial.method = hasTransformLength(trial) ? Method::Fft : dice_.pick(allMethods);
        const Problem problem(trial);
        std::int64_t products = 1;
        for (const Axis& axis : problem.axes) {
            products *= axis.convolved
                            ? std::max(axis.samples, axis.window.count) * problem.delays(axis).count
                            : std::max(axis.samples, axis.window.count);
        }
        if (trial.method == Method::Direct && products > mostProductsPerElement * population_.mostElements) {
            trial.method = Method::Fft;
        }
    }

    /// Whether an array of so many channels comes as separate views, beside others that may take 13.
    bool separates(const Trial& trial, std::int64_t views) {
        const bool hasPlanes = trial.planarInput || trial.planarKernel || trial.planarOutput;
        return trial.matrix && !hasPlanes && views <= mostViews - 13 && dice_.oneIn(3);
    }

    void drawKernelLayout(Trial& trial) {
        const Problem problem(trial);
        trial.separateEntries = separates(trial, trial.prepareInput ? std::ssize(problem.absent) : 1);
        trial.kernelStrides =
            randomStrides(dice_, storedKernelShape(trial), !problem.hasPromises() && trial.absent.empty());
    }

    void drawInputLayout(Trial& trial) {
        trial.separateInputs = separates(trial, 1);
        trial.inputStrides = randomStrides(dice_, trial.input, !trial.inPlace);
    }

    void drawOutputLayout(Trial& trial) {
        trial.separateOutputs = trial.inPlace ? trial.separateInputs : separates(trial, 1);
        trial.outputStrides =
            trial.inPlace ? Strides() : randomStrides(dice_, Problem(trial).publicOutputShape(), false);
        trial.scale = dice_.oneIn(3) ? dice_.pick<double>({0.37, 5, -1}) : 1;
    }

    void drawCall(Trial& trial) {
        trial.onHost = dice_.oneIn(8);
        trial.offset = dice_.between(0, 3);
        trial.ownStream = dice_.oneIn(4);
        trial.callerWorkspace = dice_.oneIn(4);

        const Problem problem(trial);
        const bool batched = !problem.axes[0].convolved && (!trial.matrix || problem.rowAxis > 0) &&
                             std::ranges::count(trial.summedAxes, 0) == 0;
        if (batched && dice_.oneIn(2)) {
            trial.items = dice_.between(dice_.oneIn(8) ? 0 : 1, problem.axes[0].window.count);
        }
    }

    void drawAdjoint(Trial& trial) {
        const Problem problem(trial);
        const Strides& written = trial.prepareInput ? trial.kernelStrides : trial.inputStrides;
        const bool hasGradient =
            !problem.isTriangle() && trial.absent.empty() &&
            !anyConvolved(problem, [](const Axis& axis) { return axis.order == Lags::NonNegative; });
        const bool maySaturate = trial.typeOfInput() == Type::Int32 || trial.typeOfInput() == Type::UInt32;
        trial.adjoint = trial.constant == 0.0 && std::ranges::count(written, 0) == 0 && !maySaturate &&
                        (!trial.prepareInput || (hasGradient && trial.spoiled == Trial::Spoiled::None)) &&
                        dice_.oneIn(3);
    }

    Trial sharerOf(const Trial& first) {
        Trial second = first;
        second.items.reset();
        second.method.reset();
        second.inPlace = false;
        if (first.prepareInput) {
            drawKernelLayout(second);
        } else {
            changeBatch(second);
            const Trial changed = withOtherGeometry(second);
            second = surelyFits(first, changed) ? changed : second;
            drawInputLayout(second);
        }
        drawOutputLayout(second);
        drawAdjoint(second);
        return second;
    }

    void changeBatch(Trial& trial) {
        const Problem problem(trial);
        const std::size_t rank = problem.publicOutputShape().size();
        for (std::size_t a = 0; a < trial.input.size(); ++a) {
            const Axis& axis = problem.axisNumbered(static_cast<int>(rank - trial.input.size() + a));
            const bool isChannel = trial.matrix && &axis == &problem.axes[problem.rowAxis];
            if (!axis.convolved && !isChannel && dice_.oneIn(2)) {
                trial.input[a] = axis.elements == 1 ? dice_.between(1, 4) : 1;
            }
        }
    }

    Trial withOtherGeometry(const Trial& given) {
        Trial trial = given;
        trial.correlate = dice_.oneIn(2);
        for (AxisOptions& along : trial.along) {
            if (dice_.oneIn(2)) {
                along.mode = dice_.pick<Mode>({Mode::Full, Mode::Same, Mode::Causal});
                along.boundary = dice_.pick(allBoundaries);
            }
        }
        const auto isConstant = [](const Axis& axis) { return axis.boundary == Boundary::Constant; };
        return trial.constant == 0.0 || anyConvolved(Problem(trial), isConstant) ? trial : given;
    }

    void drawSpectra(Trial& trial) {
        const Problem problem(trial);
        if (trial.spoiled != Trial::Spoiled::None || problem.dropsTaps() ||
            anyConvolved(problem,
                         [](const Axis& axis) { return axis.grid == 0 || axis.grid > longestCheckedGrid; })) {
            return;
        }

        // With a parity, the spectrum may lack the taps that reach no output.
        if ((!problem.hasPromises() || problem.usesEveryTap()) && !dice_.oneIn(3)) {
            trial.getSpectrum = {.centred = dice_.oneIn(2)};
        }
        const bool settable = std::ranges::all_of(trial.along, [&](const AxisOptions& along) {
            const Axis& axis = problem.axisNumbered(along.axis);
            return along.transformLength || axis.lags.count >= axis.samples;
        });
        if (settable && !trial.separable && !dice_.oneIn(3)) {
            trial.setSpectrum = {.centred = dice_.oneIn(2), .real = dice_.oneIn(3)};
        }
    }

    Dice dice_;
    Dice kinds_; ///< Draws the kind of kernel and of values, so that the other options of a seed do not
                 ///< depend on it.
    Population population_;
};

} // namespace

Strides randomStrides(Dice& dice, const Shape& shape, bool mayOverlap) {
    if (dice.oneIn(2)) {
        return {};
    }
    std::vector<std::size_t> order(shape.size());
    for (std::size_t a = 0; a < order.size(); ++a) {
        order[a] = order.size() - 1 - a;
    }
    if (dice.oneIn(2)) {
        dice.shuffle(order);
    }

    Strides strides(shape.size());
    std::int64_t step = dice.between(1, 2);
    for (const std::size_t a : order) {
        // Repeats along a long axis would make the data far from random.
        const bool repeats = mayOverlap && shape[a] <= 3 && dice.oneIn(6);
        strides[a] = repeats ? 0 : dice.oneIn(4) ? -step : step;
        step = step * shape[a] + (dice.oneIn(3) ? 1 : 0);
    }
    return strides;
}

std::string randomLimits(Dice& dice, const Population& population) {
    if (!population.lowersLimits || dice.oneIn(6)) {
        return "";
    }
    const int shared = dice.pick<int>({0, 64, 128, 256, 1000, 4096});
    const int threads = dice.pick<int>({1, 3, 4, 16, 32, 64, 100});
    return fmt::format("shared={},threads={},registers={}", shared, threads,
                       dice.pick<int>({24, 36, 48, 64, 255}));
}

Trial randomTrial(unsigned seed, const Population& population) {
    return TrialMaker(seed, population).make();
}

} // namespace gpuconv::trials
