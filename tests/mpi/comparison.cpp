#include "mpi/comparison.hpp"

#include "support/catch.hpp"
#include "support/fftw.hpp"
#include "support/test_device.hpp"
#include "trials/arrays.hpp"
#include "trials/oracle.hpp"
#include "trials/taps.hpp"

#include <gpuconv/convolution.hpp>

#include <fmt/ranges.h>

#include <algorithm>

namespace gpuconv::test {
namespace {

using trials::Dice;
using trials::ExactArray;
using trials::StridedArray;
using trials::Trial;

/// The arrays of a call. Operations read `gate`, and write `copy` and the sums of its rows.
struct Call {
    WholeArray input;
    WholeArray output;
    std::map<std::string, WholeArray> arrays;
    bool inPlace = false;
    bool onHost = false;
};

/// The slabs of those after a call.
struct Results {
    StridedArray output;
    std::map<std::string, StridedArray> arrays;
};

template <class Plan>
Results run(Plan& plan, const Call& call, Slab inputRows, Slab outputRows) {
    StridedArray input = call.input.slab(inputRows);
    Results results{call.output.slab(outputRows)};
    const StridedArray before = input;
    const StridedArray blank = results.output;

    Placement placement(testDevice(), call.onHost);
    ApplyOptions options;
    for (const auto& [name, array] : call.arrays) {
        const Slab rows = name == "gate" ? inputRows : outputRows;
        options.array(
            name,
            placement.add(results.arrays.emplace(name, array.slab(rows)).first->second, rows.count).front());
        options.parameter("gain", 0.75);
    }
    const std::vector<View> from = placement.add(input, inputRows.count);
    plan.apply(readOnly(from), call.inPlace ? from : placement.add(results.output, outputRows.count),
               options);
    placement.fetch();

    if (call.inPlace) {
        results.output = input;
    }
    const std::int64_t written =
        trials::elementsOf(call.output.layout.shape) / call.output.extent() * outputRows.count;
    CHECK((call.inPlace ? input.differsOnlyIn(written, before)
                        : input == before && results.output.differsOnlyIn(written, blank)));
    return results;
}

/// Gives the call as it should end.
template <class Plan>
Call afterOneDevice(const Plan& plan, Call call) {
    const Results results = run(plan, call, {0, call.input.extent()}, {0, call.output.extent()});
    call.output.values = results.output.values(call.output.layout.shape);
    for (auto& [name, array] : call.arrays) {
        array.values = results.arrays.at(name).values(array.layout.shape);
    }
    return call;
}

/// `bound` is relative to the RMS of each result, or to `leastRms`.
template <class Plan>
void checkRanks(Plan& plan, const Call& call, const Call& expected, double bound, double leastRms) {
    const DistributionInfo& info = plan.info();
    const auto checkNear = [&](const WholeArray& whole, const StridedArray& own) {
        CHECK(whole.distanceOf(own, info.output) <=
              bound * std::max<double>(std::sqrt(whole.values.meanSquare()), leastRms));
    };
    const Results results = run(plan, call, info.input, info.output);
    checkNear(expected.output, results.output);
    for (const auto& [name, array] : expected.arrays) {
        if (name != "gate") {
            checkNear(array, results.arrays.at(name));
        }
    }
    CHECK(run(plan, call, info.input, info.output).output == results.output);
}

/// It differs along every axis.
Expr weightAt(const Sample& s, int rank) {
    Expr sum = 0;
    for (int axis = 0; axis < rank; ++axis) {
        sum = sum + s.index(axis) * (axis + 1) + s.extent(axis);
    }
    return sum % 5 * 0.25 + 0.5;
}

template <class Spec>
void addOperations(Spec& spec, Call& call, Type precision, std::optional<int> channelAxis, Dice& dice) {
    const Shape& shape = call.output.layout.shape;
    const auto rank = static_cast<int>(shape.size());
    const int after = rank - 1 - call.output.cut;
    const auto declare = [&](const std::string& name, Type type, const Shape& own) {
        call.arrays.try_emplace(name, trials::Layout{type, own}, after, dice);
        return Array(name, type, own);
    };
    Shape ofRows(rank, 1);
    ofRows[call.output.cut] = call.output.extent();
    const Array gate = declare("gate", precision, call.input.layout.shape);
    const Array copy = declare("copy", trials::complexTypeOf(precision), shape);
    const Array sums = declare("sums", precision, ofRows);

    const bool swaps = channelAxis && dice.oneIn(2);
    const bool addsInput = call.input.layout.shape == shape && call.inPlace;
    spec.onLoad([=](const Sample& s) {
        return (swaps ? s.value() + s.channel(0) : s.value()) * s.read(gate) * weightAt(s, rank);
    });
    spec.onStore([=](const Sample& s) {
        const Expr value =
            (swaps ? s.channel(0) - 2 * s.value() : s.value()) * s.parameter("gain") + weightAt(s, rank);
        s.write(copy, value);
        s.sum(sums, norm(value));
        s.storeIf(s.index(rank - 1 - after) % 3 != 1);
        return value + (addsInput ? s.input() : s.oldOutput());
    });
}

/// It is not Hermitian, so the half spectrum of real data must be the right one.
Operation<Bin> filterAlong(const std::vector<int>& axes) {
    return [axes](const Bin& bin) {
        Expr phase = 0.5;
        for (const int axis : axes) {
            phase = phase + bin.frequency(axis) * (axis + 2) + bin.index(axis) % 3;
        }
        return bin.value() * polar(1, phase);
    };
}

/// The arrays of a convolution.
struct Scene {
    Scene(Trial given, unsigned seed)
        : dice(seed), trial(std::move(given)), problem(trial),
          kernel(arrayOf({trial.typeOfKernel(), trial.kernel, trial.kernelStrides}, trial.separateEntries,
                         trial.planarKernel, trial.matrix == Matrix::Full ? 2 : 1)),
          call{arrayOf({trial.typeOfInput(), trial.input, trial.inputStrides}, trial.separateInputs,
                       trial.planarInput, 1),
               arrayOf({trial.typeOfOutput(), outputShape(),
                        trial.inPlace ? trial.inputStrides : trial.outputStrides},
                       trial.separateOutputs, trial.planarOutput, 1),
               {},
               trial.inPlace,
               trial.onHost} {
        kernel.assign(
            poisoned(problem, keepingPromises(problem, trials::noise(dice, problem.kernelShape()))));
    }

    Shape outputShape() const {
        Shape shape = problem.publicOutputShape();
        for (const int axis : trial.summedAxes) {
            shape[axis] = 1;
        }
        return shape;
    }

    WholeArray arrayOf(trials::Layout layout, bool isSeparate, bool isPlanar, int channelAxes) {
        layout.separate = trials::Arrays::channelAxes(problem, layout.shape, isSeparate ? channelAxes : 0);
        layout.planar = isPlanar;
        const auto cut = std::ranges::find_if(problem.axes, &trials::Axis::convolved) - problem.axes.begin();
        const auto after = std::ssize(problem.axes) - 1 - cut -
                           (trial.matrix && problem.rowAxis > cut ? 2 - channelAxes : 0);
        return {layout, static_cast<int>(after), dice};
    }

    template <class Plan>
    void setKernel(Plan& plan, Slab rows) const {
        if (!trial.tapless) {
            StridedArray taps = kernel.slab(rows);
            plan.setKernel(readOnly(Placement(testDevice(), trial.onHost).add(taps, rows.count)));
        }
    }

    mpi::DistributedConvolution plan(const ConvolutionSpec& spec) {
        const std::optional output = trial.inPlace ? std::nullopt : std::optional(call.output.extent());
        mpi::DistributedConvolution made(
            MPI_COMM_WORLD, testDevice().withLimits(trial.limits), spec,
            randomDistribution(dice, call.input.extent(), kernel.extent(), output));
        setKernel(made, made.info().kernel);
        return made;
    }

    Dice dice;
    Trial trial;
    trials::Problem problem;
    WholeArray kernel;
    Call call;
};

ExactArray reshaped(ExactArray array, Shape shape) {
    array.shape = std::move(shape);
    return array;
}

FftSpec specOf(const trials::FftTrial& trial) {
    FftSpec spec(trial.type, trial.samples);
    for (int a = 0; a < std::ssize(trial.lengths); ++a) {
        spec = trial.lengths[a] > 0 ? spec.transformLength(a, trial.lengths[a]) : spec;
    }
    spec = trial.inverse ? spec.inverse() : spec;
    spec = trial.axes.empty() ? spec : spec.axes(trial.axes);
    spec = trial.scale ? spec.scale(*trial.scale) : spec;
    spec = trial.inputStrides.empty() ? spec : spec.inputStrides(trial.inputStrides);
    return trial.outputStrides.empty() ? spec : spec.outputStrides(trial.outputStrides);
}

} // namespace

std::string checkExactly(const Trial& trial, unsigned seed) {
    INFO("seed " << seed << ": " << trial.describe());
    Scene scene(trial, seed);
    const trials::Problem& problem = scene.problem;
    trials::Expected exact =
        expectedResult(problem, reshaped(scene.call.input.values, problem.inputShape()),
                       reshaped(scene.kernel.values, problem.kernelShape()), transformWithFftw);
    Call expected = scene.call;
    std::ranges::transform(exact.output.values, expected.output.values.values.begin(),
                           [&](trials::Exact value) {
                               return (trials::isComplex(trial.typeOfOutput()) ? value : value.real()) *
                                      static_cast<long double>(trial.scale);
                           });

    mpi::DistributedConvolution plan = scene.plan(trial.spec());
    INFO(plan.info().description);
    checkRanks(plan, scene.call, expected, static_cast<double>(trials::boundOf(trial.typeOfOutput())),
               static_cast<double>(exact.rms) * std::abs(trial.scale));
    return plan.info().description;
}

std::string checkWithOperations(const Trial& trial, unsigned seed) {
    INFO("seed " << seed << ": " << trial.describe());
    Scene scene(trial, seed);
    ConvolutionSpec spec = trial.spec();
    addOperations(spec, scene.call, trial.precision(),
                  trial.matrix ? std::optional(scene.problem.rowAxis) : trial.channelAxis, scene.dice);

    std::vector<int> axes;
    bool mayFilter = trial.method.value_or(Method::Fft) == Method::Fft;
    for (int a = 0; a < std::ssize(scene.call.output.layout.shape); ++a) {
        if (const trials::Axis& axis = scene.problem.axisNumbered(a); axis.convolved) {
            axes.push_back(a);
            mayFilter = mayFilter && axis.grid > 0 && axis.boundary != Boundary::Constant &&
                        axis.boundary != Boundary::Nearest &&
                        (axis.boundary != Boundary::Mirror || axis.samples > 1);
        }
    }
    spec = mayFilter ? spec.onSpectrum(filterAlong(axes)) : spec;

    Convolution single(testDevice(), spec);
    scene.setKernel(single, {0, scene.kernel.extent()});
    mpi::DistributedConvolution plan = scene.plan(spec);
    INFO(plan.info().description);
    checkRanks(plan, scene.call, afterOneDevice(single, scene.call),
               4 * static_cast<double>(trials::boundOf(trial.typeOfOutput())), std::abs(trial.scale));
    return plan.info().description;
}

std::string checkTransform(const trials::FftTrial& trial, unsigned seed) {
    INFO(fmt::format("seed {}: {} {}, axes {}, lengths {}, inverse {}", seed, nameOf(trial.type),
                     trial.samples, trial.axes, trial.lengths, trial.inverse));
    Dice dice(seed);
    FftSpec spec = specOf(trial);
    const auto rank = static_cast<int>(trial.samples.size());
    std::vector<int> axes;
    for (int a = 0; a < rank; ++a) {
        if (trial.axes.empty() ||
            std::ranges::count(trial.axes, a) + std::ranges::count(trial.axes, a - rank) > 0) {
            axes.push_back(a);
        }
    }
    const int after = rank - 1 - axes.front();
    Call call{{{trial.inverse ? trials::complexTypeOf(trial.type) : trial.type, spec.inputShape(),
                trial.inputStrides},
               after,
               dice},
              {{spec.outputType(), spec.outputShape(), trial.outputStrides}, after, dice},
              {},
              false,
              trial.call.onHost};
    call.inPlace = call.input.layout.type == call.output.layout.type &&
                   spec.inputShape() == spec.outputShape() && trial.inputStrides == trial.outputStrides;
    spec = call.inPlace ? spec.inPlace() : spec;
    if (trial.filters) {
        addOperations(spec.onSpectrum(filterAlong(axes)), call, trials::realTypeOf(trial.type), std::nullopt,
                      dice);
    }

    mpi::DistributedFft plan(
        MPI_COMM_WORLD, testDevice().withLimits(trial.limits), spec,
        randomDistribution(dice, call.input.extent(), 1,
                           call.inPlace ? std::nullopt : std::optional(call.output.extent())));
    INFO(plan.info().description);
    checkRanks(plan, call, afterOneDevice(Fft(testDevice(), spec), call),
               4 * static_cast<double>(trials::boundOf(trial.type)), 0);
    return plan.info().description;
}

} // namespace gpuconv::test
