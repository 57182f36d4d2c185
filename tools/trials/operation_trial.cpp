#include "trials/operation_trial.hpp"

#include "trials/arrays.hpp"
#include "trials/caller.hpp"
#include "trials/index_map.hpp"
#include "trials/launches.hpp"
#include "trials/random_operations.hpp"
#include "trials/spectrum.hpp"
#include "trials/taps.hpp"

#include <algorithm>

namespace gpuconv::trials {
namespace {

/// These keep the oracle's transforms of prime length quick, and a call within its views.
constexpr std::int64_t longestGrid = 3000;
constexpr std::int64_t mostSeparateChannels = 4;

/// With a parity, the spectrum may lack the taps that reach no output.
bool hasKnownSpectrum(const Problem& problem) {
    return (!problem.hasPromises() || problem.usesEveryTap()) && !problem.dropsTaps() &&
           std::ranges::all_of(problem.axes, [](const Axis& axis) {
               return !axis.convolved || (axis.grid > 0 && axis.grid <= longestGrid);
           });
}

/// The errors in a nearly flat spectrum are not random, and gather in a few samples.
bool fillsGrid(const Problem& problem) {
    std::int64_t points = 1;
    std::int64_t samples = 1;
    for (const Axis& axis : problem.axes) {
        points *= axis.convolved ? axis.grid : 1;
        samples *= axis.convolved ? axis.samples : 1;
    }
    return points <= 40 * samples;
}

bool broadcasts(const Shape& from, const Shape& to) {
    return std::ranges::equal(from, to, [](std::int64_t a, std::int64_t b) { return a == 1 || a == b; });
}

template <class Array>
Array reshaped(Array array, Shape shape) {
    array.shape = std::move(shape);
    return array;
}

/// The spectrum of values that have this relative doubt.
Field factorOf(const ExactArray& bins, long double relativeDoubt) {
    return {bins, (0.5L + relativeDoubt) * std::sqrt(bins.meanSquare()), true};
}

class OperationRun {
public:
    OperationRun(unsigned seed, const Population& population, Transform transform, Way way)
        : way_(way), seed_(seed), dice_(seed), filters_(dice_.oneIn(2)), trial_(drawTrial(population)),
          operations_(dice_, trial_.precision()), transform_(transform) {}

    Outcome outcome(const Device& device) {
        try {
            check(device.withLimits(trial_.limits));
        } catch (const std::exception& error) {
            outcome_.isUnsupported = isUnsupported(error);
            outcome_.fault = error.what() + ("\n" + outcome_.plans);
        }
        outcome_.spec = trial_.describe() + operations_.text();
        return outcome_;
    }

private:
    Trial drawTrial(const Population& population) {
        const bool tapless = filters_ && dice_.oneIn(4);
        for (;;) {
            Trial trial = randomTrial(dice_.between(0, 999999999), population);
            if (isWideInteger(trial.typeOfInput()) || (tapless && !dropTaps(trial))) {
                continue;
            }
            trial.filters = filters_;
            trial.spoiled = Trial::Spoiled::None;
            if (filters_ && (!hasKnownSpectrum(Problem(trial)) || !fillsGrid(Problem(trial)))) {
                continue;
            }
            trial.memory.reset();
            trial.onHost = trial.onHost || way_ == Way::InPieces;
            trial.sharer.reset();
            trial.getSpectrum = trial.setSpectrum = std::nullopt;
            trial.adjoint = trial.ownStream = false;
            if (filters_ && trial.method) {
                trial.method = Method::Fft;
            }
            drawBatchRoles(trial);
            drawViews(trial);
            return trial;
        }
    }

    /// Keeps the input and its layout. False if this trial does not suit.
    bool dropTaps(Trial& trial) {
        const Problem problem(trial);
        if (trial.matrix || trial.input.size() != problem.axes.size()) {
            return false;
        }
        Trial plain{trial.typeOfInput(),
                    trial.input,
                    {1},
                    dice_.oneIn(3) ? Mode::Circular : Mode::Same,
                    trial.limits};
        for (int a = 0; a < std::ssize(problem.axes); ++a) {
            if (problem.axes[a].convolved) {
                plain.axes.push_back(a);
            }
            if (problem.axes[a].convolved && plain.mode != Mode::Circular) {
                const Boundary boundary = dice_.pick(allBoundaries);
                plain.along.push_back({.axis = a,
                                       .boundary = boundary,
                                       .transformLength = trial.input[a] + dice_.between(0, 9)});
                plain.constant = boundary == Boundary::Constant ? 0.75 : plain.constant;
            }
        }
        if (!trial.inPlace && dice_.oneIn(4)) {
            plain.outputType = complexTypeOf(plain.type);
        }
        plain.tapless = true;
        plain.summedAxes = trial.summedAxes;
        plain.inputStrides = trial.inputStrides;
        plain.inPlace = trial.inPlace;
        plain.scale = trial.scale;
        plain.offset = trial.offset;
        trial = plain;
        return true;
    }

    /// A batch axis that is not summed over may hold channels.
    void drawBatchRoles(Trial& trial) {
        const Problem problem(trial);
        const Shape shape = problem.publicOutputShape();
        for (int a = trial.items ? 1 : 0; a < std::ssize(shape); ++a) {
            if (problem.axisNumbered(a).convolved || std::ranges::count(trial.summedAxes, a) > 0) {
                continue;
            }
            if (!trial.matrix && !trial.channelAxis && shape[a] <= 8 && dice_.oneIn(2)) {
                trial.channelAxis = a;
            }
        }
    }

    void drawViews(Trial& trial) {
        const Problem problem(trial);
        if (trial.matrix && std::max(problem.axes[problem.rowAxis].window.count,
                                     problem.axes[problem.rowAxis + 1].samples) > mostSeparateChannels) {
            trial.separateInputs = trial.separateOutputs = false;
        }
        trial.separateEntries = trial.separateEntries && !trial.prepareInput;
        trial.planarInput = isComplex(trial.typeOfInput()) && dice_.oneIn(5);
        trial.planarKernel = isComplex(trial.typeOfKernel()) && !trial.tapless && dice_.oneIn(5);
        trial.planarOutput =
            trial.inPlace ? trial.planarInput : isComplex(trial.typeOfOutput()) && dice_.oneIn(5);
    }

    std::optional<int> channelAxis() const {
        return trial_.matrix ? std::optional(Problem(trial_).rowAxis) : trial_.channelAxis;
    }

    /// A problem's shape with one axis for the channels, and the reverse for a result.
    Shape merged(Shape shape) const {
        if (trial_.matrix) {
            const int row = Problem(trial_).rowAxis;
            shape[row] *= shape[row + 1];
            shape.erase(shape.begin() + row + 1);
        }
        return shape;
    }

    Shape split(Shape shape) const {
        if (trial_.matrix) {
            shape.insert(shape.begin() + Problem(trial_).rowAxis + 1, 1);
        }
        return shape;
    }

    Field loaded(const Field& input) {
        if (trial_.prepareInput || !dice_.oneIn(2)) {
            return input;
        }
        const bool widens = !input.isComplex() && !trial_.inPlace && dice_.oneIn(5);
        if (widens) {
            trial_.outputType = complexTypeOf(trial_.typeOfOutput());
        }
        Scene scene{input, channelAxis()};
        const Problem problem(trial_);
        for (int a = 0; a < std::ssize(input.shape) && !trial_.items; ++a) {
            scene.meanAxes.push_back(problem.axisNumbered(a).convolved);
        }
        return operations_.drawLoad(scene, input.isComplex() || widens ? Ending::Complex : Ending::Real);
    }

    Field convolved(const Field& input, const ExactArray& kernel) {
        const Problem problem(trial_);
        const Expected expected =
            expectedResult(problem, reshaped(input.exact(), problem.inputShape()), kernel, transform_);
        return {reshaped(expected.output, problem.publicOutputShape()),
                expected.rms * (1 + input.relativeDoubt()), input.isComplex() || !problem.real};
    }

    /// Along the axes where `kept` has an extent of 1. The terms' errors are unrelated.
    static Field summed(const Field& terms, const Shape& kept) {
        Field sums = Field::of(kept, [](const Index&) { return Estimate(0, 0, true); });
        forEachIndex(terms.shape, [&](const Index& i) {
            Estimate& sum = sums.values[&sums[i] - sums.values.data()];
            sum = {sum.value + terms[i].value, std::hypot(sum.doubt, terms[i].doubt), true};
        });
        return sums;
    }

    Field productOf(const Field& x, const Field& h) const {
        const Shape terms =
            tabulated(std::ssize(x.shape), [&](std::int64_t a) { return std::max(x.shape[a], h.shape[a]); });
        Shape kept = terms;
        if (trial_.matrix) {
            kept[Problem(trial_).rowAxis + 1] = 1;
        }
        return reshaped(summed(Field::of(terms, [&](const Index& i) { return x[i] * h[i]; }), kept),
                        merged(kept));
    }

    Field filtered(const Field& input, const ExactArray& kernel) {
        Trial widened = trial_;
        widened.inputType = input.isComplex() ? Type::ComplexFloat32 : Type::Float32;
        const Problem problem(widened);
        const Grid grid(widened, transform_);
        const Field x =
            factorOf(grid.inputFactor(reshaped(input.exact(), problem.inputShape())), input.relativeDoubt());
        const Field h = factorOf(grid.kernelFactor(kernel), 0);

        Scene scene{productOf(x, h), channelAxis()};
        scene.lengths = tabulated(std::ssize(input.shape), [&](std::int64_t a) {
            return problem.axisNumbered(static_cast<int>(a)).grid;
        });
        scene.inputSpectrum = reshaped(x, merged(x.shape));
        scene.kernelSpectrum = trial_.matrix || trial_.tapless ? std::nullopt : std::optional(h);
        scene.recounts = scene.channelAxis && !trial_.inPlace && dice_.oneIn(3);
        if (scene.recounts) {
            trial_.outputStrides.clear();
        }
        isFusable_ = hasButterflies(scene.lengths, trial_.precision(), trial_.limits) &&
                     !(trial_.prepareInput && trial_.matrix);

        const Field terms = operations_.drawSpectrum(scene, dice_.between(1, 4));
        Shape kept = terms.shape;
        for (const int axis : trial_.summedAxes) {
            kept[axis] = 1;
        }
        const Field bins = summed(terms, kept);
        const ExactArray onGrid = grid.transformedBack(reshaped(bins.exact(), split(bins.shape)));
        const ExactArray result = grid.window(onGrid);
        return {reshaped(result, merged(result.shape)), inverseDoubt(bins, scene.lengths), !problem.real};
    }

    StridedArray blankOutput(const Shape& shape) const {
        return StridedArray({trial_.typeOfOutput(),
                             shape,
                             trial_.inPlace ? trial_.inputStrides : trial_.outputStrides,
                             trial_.offset,
                             {channelAxis().value_or(0), trial_.separateOutputs ? 1 : 0},
                             trial_.planarOutput});
    }

    Argument storedResult(Field result, const Field& input) {
        for (Estimate& value : result.values) {
            value = value * trial_.scale;
        }
        StridedArray output = blankOutput(result.shape);
        if (!operations_.text().empty() && dice_.oneIn(3)) {
            return {output, result};
        }

        const bool complex = isComplex(trial_.typeOfOutput());
        Scene scene{result, channelAxis()};
        scene.oldOutput =
            trial_.inPlace ? input : Field(stored(output, noise(dice_, result.shape)), 0, complex);
        if (!trial_.prepareInput && broadcasts(input.shape, result.shape)) {
            scene.input = input;
        }
        return {output, operations_.drawStore(scene, complex ? Ending::Complex : Ending::Real)};
    }

    void checkLaunches(const PlanInfo& info) const {
        if (isFusable_ && !operations_.storeReadsChannels() && !operations_.takesMean()) {
            require(info.isFused(), "the plan is not fused");
            require(takesLaunches(info, 2 * info.passes() - 1, trial_.inPlace ? 1 : 0),
                    "launches do not match passes");
        }
    }

    void check(const Device& device) {
        const Problem problem(trial_);
        Arrays arrays(trial_, problem);
        ExactArray kernel = randomKernel(dice_, trial_, arrays.kernel);
        if (trial_.tapless) {
            kernel.values = {1};
        }
        const Field input(stored(arrays.input, noise(dice_, merged(problem.inputShape()))), 0,
                          isComplex(trial_.typeOfInput()));

        const Field samples = loaded(input);
        const Argument output =
            storedResult(filters_ ? filtered(samples, kernel) : convolved(samples, kernel), input);
        const Field expected = output.expected.value_or(Field());
        outcome_.allZero = expected.rms() == 0;
        outcome_.slack = static_cast<double>(expected.relativeDoubt());

        const ConvolutionSpec spec = operations_.addedTo(trial_.spec());
        require(spec.outputShape() == expected.shape, "the output has another shape");
        auto plan = way_ == Way::InPieces
                        ? plannedInPieces<Convolution>(device, spec, std::ssize(expected.values) * 4)
                        : planned<Convolution>(device, spec, seed_);
        outcome_.plans = plan.info().describe();
        if (!trial_.tapless) {
            Caller(trial_, device).setKernel(plan, trial_.prepareInput ? arrays.input : arrays.kernel, {});
        }
        checkCall({{trial_.prepareInput ? arrays.kernel : arrays.input},
                   output,
                   operations_.bindings(),
                   {trial_.inPlace, trial_.onHost, trial_.offset, trial_.callerWorkspace, trial_.items}},
                  device, plan.info().workspaceBytes(),
                  [&](const auto&... arguments) { plan.apply(arguments...); });
        checkLaunches(plan.info());
    }

    Way way_;
    unsigned seed_;
    Dice dice_;
    bool filters_; ///< Whether there is an operation on the spectrum.
    Trial trial_;
    RandomOperations operations_;
    Transform transform_;

    bool isFusable_ = true;
    Outcome outcome_;
};

} // namespace

Outcome outcomeOfOperations(unsigned seed, const Population& population, const Device& device,
                            Transform transform, Way way) {
    return OperationRun(seed, population, transform, way).outcome(device);
}

} // namespace gpuconv::trials
