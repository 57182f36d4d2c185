#include "support/trial_options.hpp"

#include "trials/problem.hpp"

#include <algorithm>
#include <map>
#include <string_view>

namespace gpuconv::test {
namespace {

using trials::Axis;
using trials::AxisOptions;
using trials::Problem;
using trials::Trial;

/// Every option by name, and whether a trial has it.
using Options = std::map<std::string_view, bool>;
using Names = std::initializer_list<std::string_view>;

void add(Options& options, std::string_view name, bool present) {
    options[name] |= present;
}

/// One option for each value of an enumeration.
template <class Enum>
void addEach(Options& options, Names names, std::optional<Enum> value) {
    int number = 0;
    for (const std::string_view name : names) {
        add(options, name, value == static_cast<Enum>(number++));
    }
}

void addAxis(Options& options, const Problem& problem, const AxisOptions& along) {
    const Axis& axis = problem.axisNumbered(along.axis);
    addEach<Mode>(options, {"Full", "Same", "Valid", "Causal", "Circular"}, axis.mode);
    addEach<Boundary>(options, {"Zero", "Constant", "Wrap", "Nearest", "Reflect", "Mirror"},
                      axis.mode == Mode::Circular ? std::nullopt : std::optional(axis.boundary));
    addEach<Lags>(options, {"Ascending", "Wrapped", "NonNegative"}, axis.order);

    const trials::Range full{problem.delays(axis).first, axis.samples + problem.delays(axis).count - 1};
    add(options, "mode of one axis", along.mode.has_value());
    add(options, "long kernel", axis.lags.count > axis.samples);
    add(options, "one sample", axis.samples == 1);
    add(options, "origin", along.origin.has_value());
    add(options, "origin outside the taps", !axis.lags.contains(0));
    add(options, "window", along.window.has_value());
    add(options, "window beyond the result", along.window && hull(full, axis.window).count > full.count);
    add(options, "transformLength", along.transformLength.has_value());
    add(options, "awkward transformLength", along.transformLength.value_or(1) % 37 == 0);
    add(options, "decimate", axis.down > 1);
    add(options, "upsample", axis.up > 1);
    add(options, "dilate", axis.dilation > 1);
    add(options, "even", std::ranges::count(axis.parity, 1) > 0);
    add(options, "odd", std::ranges::count(axis.parity, -1) > 0);
}

void addKernel(Options& options, const Problem& problem, const Trial& trial) {
    addEach(options, {"full matrix", "symmetric matrix", "Hermitian matrix"}, trial.matrix);
    add(options, "large matrix", trial.matrix && problem.axes[problem.rowAxis + 1].samples > 4);
    add(options, "channelAxis", trial.channelAxis.has_value());
    add(options, "absent", !trial.absent.empty());
    add(options, "parity of an entry", !trial.parities.empty());
    add(options, "correlate", trial.correlate);
    add(options, "separable", trial.separable);
    add(options, "ignoreZeroTaps", trial.ignoreZeroTaps);
    add(options, "NaN", trial.spoiled != Trial::Spoiled::None);
    add(options, "several axes", trial.along.size() > 1);

    for (int a = 0; a < std::ssize(problem.axes); ++a) {
        const Axis& axis = problem.axes[a];
        const bool isChannel = trial.matrix && (a == problem.rowAxis || a == problem.rowAxis + 1);
        const bool broadcasts = !axis.convolved && !isChannel;
        add(options, "batch", broadcasts && axis.samples > 1);
        add(options, "bank", broadcasts && axis.samples < axis.elements);
    }
}

void addCall(Options& options, const Trial& trial) {
    addEach<Type>(options, {"float", "double", "complex float", "complex double"}, trial.typeOfInput());
    add(options, "wide integers", trials::isWideInteger(trial.typeOfInput()));
    add(options, "sumSpectra", !trial.summedAxes.empty());
    add(options, "planar", trial.planarInput || trial.planarKernel || trial.planarOutput);
    add(options, "mixed types", trial.typeOfKernel() != trial.typeOfInput());
    add(options, "inputStrides", !trial.inputStrides.empty());
    add(options, "kernelStrides", !trial.kernelStrides.empty());
    add(options, "outputStrides", !trial.outputStrides.empty());
    add(options, "separateInputs", trial.separateInputs);
    add(options, "separateEntries", trial.separateEntries);
    add(options, "separateOutputs", trial.separateOutputs);
    add(options, "scale", trial.scale != 1);
    add(options, "inPlace", trial.inPlace);
    add(options, "prepareInput", trial.prepareInput);

    addEach(options, {"Fft", "OverlapSave", "Direct"}, trial.method);
    add(options, "tiny limits", !trial.limits.empty());
    add(options, "host memory", trial.onHost);
    add(options, "stream", trial.ownStream);
    add(options, "callerWorkspace", trial.callerWorkspace);
    add(options, "shorter batch", trial.items.has_value());
    add(options, "pieces", trial.memory.has_value());

    add(options, "adjoint", trial.adjoint);
    add(options, "second plan", trial.sharer != nullptr);
    add(options, "getSpectrum", trial.getSpectrum.has_value());
    add(options, "setSpectrum", trial.setSpectrum.has_value());
}

Options optionsOf(const Trial& trial) {
    const Problem problem(trial);
    Options options;
    for (const AxisOptions& along : trial.along) {
        addAxis(options, problem, along);
    }
    addKernel(options, problem, trial);
    addCall(options, trial);
    return options;
}

bool excludes(std::string_view a, std::string_view b) {
    const auto among = [](std::string_view name, Names names) { return std::ranges::count(names, name) > 0; };
    const auto across = [&](Names these, Names those) { return among(a, these) && among(b, those); };
    const auto within = [&](Names names) { return a != b && across(names, names); };

    return within({"float", "double", "complex float", "complex double", "wide integers"}) ||
           within({"full matrix", "symmetric matrix", "Hermitian matrix"}) ||
           within({"Fft", "OverlapSave", "Direct"}) ||
           across({"OverlapSave", "Direct"}, {"transformLength", "awkward transformLength"}) ||
           across({"inPlace"}, {"bank", "outputStrides", "prepareInput", "sumSpectra"}) ||
           across({"planar"},
                  {"wide integers", "pieces", "separateInputs", "separateEntries", "separateOutputs"}) ||
           across({"pieces"}, {"adjoint", "second plan", "getSpectrum", "setSpectrum"}) ||
           across({"separable"}, {"prepareInput", "setSpectrum"}) ||
           across({"NaN"}, {"wide integers", "getSpectrum", "setSpectrum"}) ||
           across({"adjoint"}, {"Constant"});
}

} // namespace

std::vector<std::string> pairsMissingFrom(const std::vector<Trial>& trials) {
    std::vector<Options> had(trials.size());
    std::ranges::transform(trials, had.begin(), optionsOf);

    std::vector<std::string> missing;
    for (const auto& a : had.front()) {
        for (const auto& b : had.front()) {
            const auto hasBoth = [&](const Options& options) {
                return options.at(a.first) && options.at(b.first);
            };
            if (a.first <= b.first && !excludes(a.first, b.first) && !excludes(b.first, a.first) &&
                std::ranges::none_of(had, hasBoth)) {
                missing.push_back(std::string(a.first) + " with " + std::string(b.first));
            }
        }
    }
    return missing;
}

} // namespace gpuconv::test
