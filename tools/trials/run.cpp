#include "trials/run.hpp"

#include "trials/arrays.hpp"
#include "trials/caller.hpp"
#include "trials/launches.hpp"
#include "trials/spectrum.hpp"
#include "trials/taps.hpp"

#include <gpuconv/error.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace gpuconv::trials {
namespace {

/// Over the first `count` elements. A real result is held to the real part.
void requireNear(const StridedArray& result, const Expected& expected, long double scale,
                 std::int64_t count) {
    const ExactArray actual = result.values(expected.output.shape);
    long double squares = 0;
    for (std::int64_t i = 0; i < count; ++i) {
        if (std::isnan(expected.output.values[i].real())) {
            require(expected.mayBeFinite || !std::isfinite(std::abs(actual.values[i])),
                    fmt::format("element {} should not be finite", i));
            continue;
        }
        const Exact difference = actual.values[i] / scale - expected.output.values[i];
        squares += std::norm(isComplex(result.type()) ? difference : difference.real());
    }
    const long double error = std::sqrt(squares / static_cast<long double>(actual.values.size()));
    const long double bound = isWideInteger(result.type())
                                  ? boundOf(Type::Float64) * expected.rms + 0.5L / std::abs(scale)
                                  : boundOf(result.type()) * expected.rms;
    require(error <= bound, fmt::format("the error is {:.3}, against an RMS of {:.3}",
                                        static_cast<double>(error), static_cast<double>(expected.rms)));
}

/// Whether an adjoint must add the boundary's share to the samples that it came from.
bool folds(const Axis& axis) {
    return axis.boundary == Boundary::Wrap ? axis.hasSteps() || (axis.grid > 0 && axis.mode != Mode::Circular)
                                           : axis.boundary != Boundary::Zero;
}

Convolution planOf(const Trial& trial, const Device& device, unsigned seed) {
    const Device limited = device.withLimits(trial.limits);
    if (trial.memory) {
        return plannedInPieces<Convolution>(limited, trial.spec(), *trial.memory);
    }
    return trial.mostLaunches || trial.adjoint ? Convolution(limited, trial.spec())
                                               : planned<Convolution>(limited, trial.spec(), seed);
}

/// A trial's checks, in turn. The first that fails throws.
class Run {
public:
    Run(const Trial& trial, Device device, unsigned seed, Transform transform)
        : trial_(trial), problem_(trial), device_(std::move(device)), seed_(seed), dice_(seed),
          transform_(transform) {}

    Outcome outcome() {
        try {
            checkAll();
        } catch (const std::exception& error) {
            outcome_.isUnsupported = isUnsupported(error);
            const auto* const own = dynamic_cast<const Error*>(&error);
            outcome_.lacksMemory = own != nullptr && (own->code() == ErrorCode::OutOfMemory ||
                                                      own->code() == ErrorCode::LimitExceeded);
            outcome_.fault = fmt::format("{}: {}\n{}", step_, error.what(), outcome_.plans);
        }
        outcome_.spec = trial_.describe();
        return outcome_;
    }

private:
    void checkOneCall() {
        device_ = device_.withLimits(trial_.limits);
        Arrays arrays(trial_, problem_);
        prepared_ = randomOperand(trial_, arrays, trial_.prepareInput);
        StridedArray* const prepared = trial_.prepareInput ? &arrays.input : &arrays.kernel;
        outcome_.allZero =
            checkOperand({.prepared = prepared}, trial_, resultOracle(problem_)).output.meanSquare() == 0;
        if (trial_.adjoint) {
            step_ = "the adjoint";
            checkTransposed({.prepared = prepared, .isAdjoint = true}, trial_, adjointOracle(problem_));
        }
    }

    using Oracle = std::function<Expected(const ExactArray&)>;

    Oracle resultOracle(const Problem& problem) const {
        return [&](const ExactArray& applied) {
            return trial_.prepareInput ? expectedResult(problem, prepared_, applied, transform_)
                                       : expectedResult(problem, applied, prepared_, transform_);
        };
    }

    Oracle adjointOracle(const Problem& problem) const {
        return [&](const ExactArray& output) {
            const auto oracle = trial_.prepareInput ? expectedKernelAdjoint : expectedInputAdjoint;
            return oracle(problem, output, prepared_, transform_);
        };
    }

    void checkAll() {
        if (trial_.oneCall) {
            checkOneCall();
            return;
        }
        Convolution plan = planOf(trial_, device_, seed_);
        require(plan.info().method() == trial_.method.value_or(plan.info().method()),
                "it has another method");
        require(plan.info().launches() <= trial_.mostLaunches.value_or(plan.info().launches()),
                "too many launches");
        prepare(plan);
        outcome_.allZero = checkResult(plan, trial_).output.meanSquare() == 0;

        if (trial_.adjoint) {
            step_ = "the adjoint";
            checkAdjoint(plan, trial_);
        }
        if (trial_.sharer) {
            step_ = "the second plan";
            const Convolution second(plan.kernel(), trial_.sharer->spec());
            checkResult(second, *trial_.sharer);
            if (trial_.sharer->adjoint) {
                step_ = "the second plan's adjoint";
                checkAdjoint(second, *trial_.sharer);
            }
        }
        if (trial_.getSpectrum) {
            step_ = "getSpectrum";
            checkExport(plan, *trial_.getSpectrum);
        }
        if (trial_.setSpectrum) {
            step_ = "setSpectrum";
            checkImport(plan, *trial_.setSpectrum);
        }
    }

    ExactArray randomOperand(const Trial& trial, Arrays& arrays, bool isInput) {
        return isInput ? randomInput(dice_, trial, arrays.input) : randomKernel(dice_, trial, arrays.kernel);
    }

    void prepare(Convolution& plan) {
        Arrays arrays(trial_, problem_);
        prepared_ = randomOperand(trial_, arrays, trial_.prepareInput);

        StridedArray& operand = trial_.prepareInput ? arrays.input : arrays.kernel;
        const StridedArray before = operand;
        Caller(trial_, device_)
            .setKernel(plan, operand, trial_.prepareInput ? std::vector<bool>() : problem_.absent);
        require(operand == before, "setKernel wrote to its argument");
    }

    void checkLaunches(const PlanInfo& info, int extra) {
        outcome_.plans += info.describe();
        const int least = 2 * info.passes() - 1;
        require(takesLaunches(info, least, extra), "launches do not match passes");
    }

    /// Applies the plan twice. `to` is `from` for a run in place.
    void checkCall(const Subject& subject, const Trial& trial, StridedArray& from, StridedArray& to,
                   const Expected& expected, std::optional<std::int64_t> items) const {
        const Caller caller(trial, device_);
        const StridedArray operand = from;
        const StridedArray blank = to;
        caller.apply(subject, from, to, items);

        const Shape& shape = expected.output.shape;
        const std::int64_t written = elementsOf(shape) / shape.front() * items.value_or(shape.front());
        requireNear(to, expected, trial.scale, written);
        require(to.differsOnlyIn(written, blank) && (&from == &to || from == operand),
                "memory outside the output was written");

        const StridedArray first = std::exchange(to, blank);
        caller.apply(subject, from, to, items);
        require(to == first, "a second run gave other bits");
    }

    /// Runs the plan on a random operand, of which `oracle` gives the result.
    Expected checkOperand(const Subject& subject, const Trial& trial, const Oracle& oracle) {
        const Problem problem(trial);
        Arrays arrays(trial, problem);
        Expected expected = oracle(randomOperand(trial, arrays, !trial.prepareInput));

        StridedArray& from = trial.prepareInput ? arrays.kernel : arrays.input;
        checkCall(subject, trial, from, trial.inPlace ? from : arrays.output, expected, trial.items);
        return expected;
    }

    Expected checkResult(const Convolution& plan, const Trial& trial) {
        const Problem problem(trial);
        checkLaunches(plan.info(), trial.inPlace ? 1 : 0);
        ApplyOptions lengths;
        for (const auto& [axis, length, bound] : trial.variable) {
            lengths.length(axis, length);
        }
        require(plan.outputShape(lengths) == problem.publicOutputShape() &&
                    (!trial.variable.empty() || trial.spec().outputShape() == problem.publicOutputShape()),
                "the output has another shape");
        require(trial.spec().outputType() ==
                    (trial.planarOutput ? realTypeOf(trial.typeOfOutput()) : trial.typeOfOutput()),
                "the output has another type");

        return checkOperand({&plan}, trial, resultOracle(problem));
    }

    /// Runs a plan's adjoint on a random output, of which `oracle` gives the result.
    void checkTransposed(const Subject& adjoint, const Trial& trial, const Oracle& oracle) {
        const Problem problem(trial);
        Arrays arrays(trial, problem);
        const ExactArray output = randomOutput(dice_, trial, arrays.output);
        const Expected expected = oracle(output);
        const bool keepsItems = expected.output.shape.front() == output.shape.front();
        checkCall(adjoint, trial, arrays.output, trial.prepareInput ? arrays.kernel : arrays.input, expected,
                  keepsItems ? trial.items : std::nullopt);
    }

    void checkAdjoint(const Convolution& plan, const Trial& trial) {
        const Problem problem(trial);
        const Convolution adjoint = plan.adjoint();
        const bool mayCopy = trial.inPlace || std::ranges::any_of(problem.axes, folds) ||
                             !trial.variable.empty() || (trial.prepareInput && problem.dropsTaps());
        const bool addsPartialSums = adjoint.info().describe().find("partial sums") != std::string::npos;
        checkLaunches(adjoint.info(), (mayCopy ? 1 : 0) + (addsPartialSums ? 1 : 0));
        checkTransposed({.plan = &adjoint, .isAdjoint = true}, trial, adjointOracle(problem));

        // The adjoint's adjoint is the plan again.
        if (dice_.oneIn(3)) {
            step_ = "the adjoint's adjoint";
            Trial whole = trial;
            whole.items.reset();
            checkResult(adjoint.adjoint(), whole);
        }
    }

    StridedArray blankSpectrum(const Grid& grid, const SpectrumCheck& check) const {
        const auto longAxes = [](Shape shape) {
            std::erase(shape, 1);
            return shape;
        };
        require(longAxes(trial_.spec().spectrumShape()) == longAxes(grid.spectrumShape()),
                "the spectrum has another shape");

        return StridedArray({check.real ? trial_.precision() : complexTypeOf(trial_.precision()),
                             grid.spectrumShape(),
                             {},
                             trial_.offset});
    }

    void checkExport(const Convolution& plan, const SpectrumCheck& check) const {
        const Grid grid(trial_, transform_);
        const StridedArray blank = blankSpectrum(grid, check);
        StridedArray spectrum = blank;
        Caller(trial_, device_).getSpectrum(plan, spectrum, check);

        const std::int64_t bins = elementsOf(grid.spectrumShape());
        requireNear(spectrum, grid.expectedSpectrum(prepared_, check), 1, bins);
        require(spectrum.differsOnlyIn(bins, blank), "memory outside the spectrum was written");
    }

    void checkImport(const Convolution& plan, const SpectrumCheck& check) {
        const Grid grid(trial_, transform_);
        StridedArray spectrum = blankSpectrum(grid, check);
        const ExactArray bins = stored(spectrum, grid.spectrumFrom(noise(dice_, grid.shape()), check));
        const StridedArray before = spectrum;
        Caller(trial_, device_).setSpectrum(plan, spectrum, check);
        require(spectrum == before, "it wrote to its argument");

        checkOperand({&plan}, trial_,
                     [&](const ExactArray& applied) { return grid.expectedResult(applied, bins, check); });
        if (trial_.adjoint && !trial_.prepareInput) {
            step_ = "the adjoint of a spectrum";
            const Convolution adjoint = plan.adjoint();
            checkTransposed({.plan = &adjoint, .isAdjoint = true}, trial_, [&](const ExactArray& output) {
                return grid.expectedAdjoint(output, bins, check);
            });
        }
    }

    const Trial& trial_;
    Problem problem_;
    Device device_;
    unsigned seed_;
    Dice dice_;
    Transform transform_;

    ExactArray prepared_{Shape()};
    const char* step_ = "the plan";
    Outcome outcome_;
};

} // namespace

Outcome outcomeOf(const Trial& trial, const Device& device, unsigned seed, Transform transform) {
    Outcome outcome = Run(trial, device, seed, transform).outcome();

    // A plan with variable axes is made whatever its bounds, so only a call finds that it cannot be cut.
    if (trial.memory && !trial.variable.empty() && outcome.lacksMemory &&
        *trial.memory < device.info().limits.memoryBytes) {
        Trial roomier = trial;
        roomier.memory = 2 * *trial.memory;
        return outcomeOf(roomier, device, seed, transform);
    }
    return outcome;
}

} // namespace gpuconv::trials
