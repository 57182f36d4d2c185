#include "trials/fft_trial.hpp"

#include "trials/arrays.hpp"
#include "trials/index_map.hpp"
#include "trials/launches.hpp"
#include "trials/random_operations.hpp"
#include "trials/spectrum.hpp"

#include <gpuconv/convolve.hpp>
#include <gpuconv/fft.hpp>

#include <fmt/ranges.h>

#include <algorithm>

namespace gpuconv::trials {
namespace {

/// What a trial means, by docs/fft.md.
struct Geometry {
    explicit Geometry(const FftTrial& trial)
        : transformed(trial.samples.size(), trial.axes.empty()), lengths(trial.samples.size()),
          grid(trial.samples) {
        for (const int axis : trial.axes) {
            transformed[modulo(axis, std::ssize(grid))] = true;
        }
        for (std::size_t a = 0; a < grid.size(); ++a) {
            if (transformed[a]) {
                lengths[a] = grid[a] = std::max(grid[a], trial.lengths.empty() ? 0 : trial.lengths[a]);
                points *= grid[a];
                halvedAxis = isComplex(trial.type) ? std::nullopt : std::optional(a);
            }
        }
        bins = grid;
        if (halvedAxis) {
            bins[*halvedAxis] = grid[*halvedAxis] / 2 + 1;
        }
        input = trial.inverse ? bins : trial.samples;
        output = trial.inverse ? trial.samples : bins;
        inputType = trial.inputType.value_or(trial.inverse ? complexTypeOf(trial.type) : trial.type);
        outputType = trial.outputType.value_or(trial.inverse ? trial.type : complexTypeOf(trial.type));
    }

    std::vector<bool> transformed;
    Shape lengths; ///< 0 along a batch axis.
    Shape grid;
    std::int64_t points = 1;
    std::optional<std::size_t> halvedAxis;
    Shape bins;

    Shape input;
    Shape output;
    Type inputType;
    Type outputType;
};

/// Cropped, or padded with zeros.
ExactArray resized(const ExactArray& array, const Shape& shape) {
    std::vector<IndexMap> maps(shape.size());
    for (std::size_t a = 0; a < maps.size(); ++a) {
        maps[a] = tabulated(shape[a], [&](std::int64_t i) { return i < array.shape[a] ? i : toZero; });
    }
    return gathered(array, maps);
}

void drawGeometry(FftTrial& trial, Dice& dice, const Population& population) {
    const int rank = std::min(dice.oneIn(10) ? dice.between(4, 8) : dice.between(1, 3), population.mostAxes);
    const int longest = std::max(2, static_cast<int>(std::pow(2 * population.mostElements, 1.0 / rank)));
    trial.samples = trial.lengths = {};
    trial.axes.clear();
    const int surely = dice.between(0, rank - 1);
    for (int a = 0; a < rank; ++a) {
        const int n = rank <= 3 && dice.oneIn(12) ? 37 : dice.between(1, longest);
        const bool transformed = a == surely || dice.oneIn(2);
        trial.samples.push_back(n);
        trial.lengths.push_back(transformed && dice.oneIn(4) ? dice.between(n, 2 * n + 1) : 0);
        if (transformed) {
            trial.axes.push_back(dice.oneIn(2) ? a : a - rank);
        }
    }
    dice.shuffle(trial.axes);
    if (std::ssize(trial.axes) == rank && dice.oneIn(2)) {
        trial.axes.clear();
    }
}

/// An oracle may take quadratic time for a large prime factor.
bool isAffordable(const Geometry& geometry, const Population& population) {
    return elementsOf(geometry.grid) <= 4 * population.mostElements + 4000 &&
           std::ranges::all_of(geometry.lengths,
                               [](std::int64_t length) { return length <= 3000 || isSmooth(length, 31); });
}

/// The strides of real samples whose rows have room for their bins.
Strides paddedStrides(const Geometry& geometry) {
    Strides strides(geometry.bins.size(), 1);
    std::int64_t step = 2 * geometry.bins.back();
    for (auto a = std::ssize(strides) - 2; a >= 0; --a) {
        strides[a] = std::exchange(step, step * geometry.bins[a]);
    }
    return strides;
}

void drawLayouts(FftTrial& trial, Dice& dice) {
    const Geometry geometry(trial);
    trial.inputStrides = randomStrides(dice, geometry.input, !trial.call.inPlace);
    trial.outputStrides = randomStrides(dice, geometry.output, false);
    if (!trial.call.inPlace) {
        trial.planarInput = isComplex(geometry.inputType) && dice.oneIn(5);
        trial.planarOutput = isComplex(geometry.outputType) && dice.oneIn(5);
        trial.call.offset = dice.between(0, 3);
    } else if (geometry.halvedAxis == geometry.bins.size() - 1 && dice.oneIn(2)) {
        (trial.inverse ? trial.outputStrides : trial.inputStrides) = paddedStrides(geometry);
        (trial.inverse ? trial.inputStrides : trial.outputStrides).clear();
    } else if (geometry.input == geometry.output && geometry.inputType == geometry.outputType &&
               dice.oneIn(2)) {
        trial.outputStrides = trial.inputStrides;
        trial.planarInput = trial.planarOutput = dice.oneIn(4);
        trial.call.offset = dice.between(0, 3);
    }
}

class FftRun {
public:
    FftRun(const FftTrial& trial, unsigned seed, Transform transform)
        : trial_(trial), geometry_(trial), seed_(seed), dice_(seed),
          operations_(dice_, realTypeOf(trial.type)), transform_(transform),
          spec_(trial.type, trial.samples) {}

    Outcome outcome(const Device& device) {
        try {
            setGeometry();
            setArrays();
            check(device.withLimits(trial_.limits));
        } catch (const std::exception& error) {
            outcome_.isUnsupported = isUnsupported(error);
            outcome_.fault = error.what() + ("\n" + outcome_.plans);
        }
        const CallOptions& call = trial_.call;
        outcome_.spec =
            fmt::format("FftSpec({}, {{{}}}){}, limits '{}', offset {}{}{}{}", nameOf(trial_.type),
                        fmt::join(trial_.samples, ", "), setters_, trial_.limits, call.offset,
                        call.onHost ? ", on the host" : "",
                        call.items ? fmt::format(", {} items", *call.items) : "", operations_.text());
        return outcome_;
    }

private:
    void setFlag(const char* name, FftSpec& (FftSpec::*setter)() &, bool flag) {
        if (flag) {
            (spec_.*setter)();
            setters_ += fmt::format(".{}()", name);
        }
    }

    void setType(const char* name, FftSpec& (FftSpec::*setter)(Type) &, std::optional<Type> type) {
        if (type) {
            (spec_.*setter)(*type);
            setters_ += fmt::format(".{}({})", name, nameOf(*type));
        }
    }

    template <class List>
    void setList(const char* name, FftSpec& (FftSpec::*setter)(List) &, const List& list) {
        if (!list.empty()) {
            (spec_.*setter)(list);
            setters_ += fmt::format(".{}({{{}}})", name, fmt::join(list, ", "));
        }
    }

    void setGeometry() {
        setFlag("inverse", &FftSpec::inverse, trial_.inverse);
        setList("axes", &FftSpec::axes, trial_.axes);
        for (int a = 0; a < std::ssize(trial_.lengths); ++a) {
            if (trial_.lengths[a] > 0) {
                spec_.transformLength(a, trial_.lengths[a]);
                setters_ += fmt::format(".transformLength({}, {})", a, trial_.lengths[a]);
            }
        }
        if (trial_.scale) {
            spec_.scale(*trial_.scale);
            setters_ += fmt::format(".scale({})", *trial_.scale);
        }
    }

    void setArrays() {
        setType("inputType", &FftSpec::inputType, trial_.inputType);
        setType("outputType", &FftSpec::outputType, trial_.outputType);
        setList("inputStrides", &FftSpec::inputStrides, trial_.inputStrides);
        setList("outputStrides", &FftSpec::outputStrides, trial_.outputStrides);
        setFlag("planarInput", &FftSpec::planarInput, trial_.planarInput);
        setFlag("planarOutput", &FftSpec::planarOutput, trial_.planarOutput);
        setFlag("inPlace", &FftSpec::inPlace, trial_.call.inPlace);
        setFlag("callerWorkspace", &FftSpec::callerWorkspace, trial_.call.callerWorkspace);
    }

    Field filtered(const Field& bins) {
        return trial_.filters ? operations_.drawSpectrum({.value = bins, .lengths = geometry_.lengths})
                              : bins;
    }

    /// The doubt is that of the promise alone: the values' own rounding is part of it.
    static Field scaled(const ExactArray& array, long double doubt, long double factor, bool complex) {
        return Field::of(array.shape, [&](const Index& i) {
            return Estimate(array[i] * factor, doubt * std::abs(factor), complex);
        });
    }

    Scene loadScene(const Field& input) const {
        return {.value = input, .meanAxes = trial_.call.items ? std::vector<bool>() : geometry_.transformed};
    }

    Field forward(const Field& input) {
        const Field samples =
            trial_.loads
                ? operations_.drawLoad(loadScene(input), geometry_.halvedAxis ? Ending::Real : Ending::Any)
                : input;
        ExactArray whole = resized(samples.exact(), geometry_.grid);
        transform_(whole, geometry_.transformed, -1);

        const ExactArray bins = resized(whole, geometry_.bins);
        const long double rms = std::sqrt(std::max(whole.meanSquare(), bins.meanSquare()));
        return filtered(scaled(bins, rms * (1 + samples.relativeDoubt()), trial_.scale.value_or(1), true));
    }

    Field inverse(const Field& input) {
        const Field bins =
            filtered(trial_.loads ? operations_.drawLoad(loadScene(input), Ending::Complex) : input);
        const ExactArray whole = inverseTransform(resized(bins.exact(), geometry_.grid),
                                                  geometry_.transformed, geometry_.halvedAxis, transform_);
        return scaled(resized(whole, trial_.samples), inverseDoubt(bins, geometry_.lengths),
                      trial_.scale ? static_cast<long double>(*trial_.scale) * geometry_.points : 1,
                      !geometry_.halvedAxis);
    }

    Field storedResult(const Field& result, const Field& input, StridedArray& output) {
        const bool complex = isComplex(geometry_.outputType);
        Scene scene{result};
        const bool liesAlike =
            trial_.inputStrides == trial_.outputStrides && geometry_.inputType == geometry_.outputType;
        if (input.shape == result.shape && (!trial_.call.inPlace || liesAlike)) {
            scene.input = input;
        }
        if (!trial_.call.inPlace) {
            scene.oldOutput = Field(stored(output, noise(dice_, result.shape)), 0, complex);
        }
        return operations_.drawStore(scene, complex ? Ending::Any : Ending::Real);
    }

    void check(const Device& device) {
        const int offset = trial_.call.offset;
        StridedArray from(
            {geometry_.inputType, geometry_.input, trial_.inputStrides, offset, {}, trial_.planarInput});
        StridedArray to(
            {geometry_.outputType, geometry_.output, trial_.outputStrides, offset, {}, trial_.planarOutput});
        const Field input(stored(from, noise(dice_, geometry_.input)), 0, isComplex(geometry_.inputType));
        const Field result = trial_.inverse ? inverse(input) : forward(input);
        const Field expected = trial_.stores ? storedResult(result, input, to) : result;
        outcome_.allZero = expected.rms() == 0;
        outcome_.slack = static_cast<double>(expected.relativeDoubt());

        const FftSpec spec = operations_.addedTo(spec_);
        require(spec.inputShape() == geometry_.input && spec.outputShape() == geometry_.output,
                "an array has another shape");
        require(spec.outputType() == to.memory().front().type(), "the output has another type");
        if (trial_.way == Way::OneCall) {
            checkCall({{from}, {to, expected}, operations_.bindings(), trial_.call}, device, 0,
                      [&](const auto& inputs, const auto& outputs, const ApplyOptions& options) {
                          gpuconv::transform(device, inputs[0], outputs[0], spec, options);
                      });
            return;
        }
        const Fft plan = trial_.way == Way::InPieces
                             ? plannedInPieces<Fft>(device, spec, std::ssize(expected.values) * 4)
                         : trial_.mostLaunches ? Fft(device, spec)
                                               : planned<Fft>(device, spec, seed_);
        const PlanInfo info = plan.info();
        outcome_.plans = info.describe();
        checkCall({{from}, {to, expected}, operations_.bindings(), trial_.call}, device,
                  info.workspaceBytes(), [&](const auto&... arguments) { plan.apply(arguments...); });

        require(info.launches() <= trial_.mostLaunches.value_or(info.launches()), "too many launches");
        if (hasButterflies(geometry_.lengths, trial_.type, trial_.limits) && !operations_.takesMean()) {
            require(takesLaunches(info, info.passes(), trial_.call.inPlace ? 1 : 0),
                    "launches do not match passes");
        }
    }

    const FftTrial& trial_;
    Geometry geometry_;
    unsigned seed_;
    Dice dice_;
    RandomOperations operations_;
    Transform transform_;

    FftSpec spec_;
    std::string setters_;
    Outcome outcome_;
};

} // namespace

FftTrial randomFftTrial(unsigned seed, const Population& population) {
    Dice dice(seed);
    FftTrial trial;
    trial.type = allTypes[dice.between(0, population.float64 ? 3 : 1)];
    trial.inverse = dice.oneIn(2);
    trial.limits = randomLimits(dice, population);
    do {
        drawGeometry(trial, dice, population);
    } while (!isAffordable(Geometry(trial), population));
    if (dice.oneIn(3)) {
        trial.scale = dice.pick<double>({0.37, 5, -1});
    }
    if (dice.oneIn(2)) {
        trial.loads = dice.oneIn(2);
        trial.filters = dice.oneIn(2);
        trial.stores = dice.oneIn(2);
    }

    if (isComplex(trial.type) && !trial.inverse && dice.oneIn(6)) {
        trial.inputType = realTypeOf(trial.type);
    }
    if (trial.stores && dice.oneIn(4)) {
        trial.outputType = realTypeOf(trial.type);
    }
    trial.call = {.inPlace = dice.oneIn(4), .onHost = dice.oneIn(8), .callerWorkspace = dice.oneIn(4)};
    drawLayouts(trial, dice);
    if (!Geometry(trial).transformed.front() && dice.oneIn(2)) {
        trial.call.items = dice.between(dice.oneIn(8) ? 0 : 1, trial.samples.front());
    }
    return trial;
}

Outcome outcomeOf(const FftTrial& trial, const Device& device, unsigned seed, Transform transform) {
    return FftRun(trial, seed, transform).outcome(device);
}

} // namespace gpuconv::trials
