#include "trials/trial.hpp"

#include "trials/variable_trial.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace gpuconv::trials {
namespace {

template <class Enum>
std::string nameAmong(Enum value, std::initializer_list<const char*> names) {
    return names.begin()[static_cast<int>(value)];
}

std::string textOf(Mode mode) {
    return nameAmong(mode, {"Full", "Same", "Valid", "Causal", "Circular"});
}

std::string textOf(Boundary boundary) {
    return nameAmong(boundary, {"Zero", "Constant", "Wrap", "Nearest", "Reflect", "Mirror"});
}

std::string textOf(Lags lags) {
    return nameAmong(lags, {"Ascending", "Wrapped", "NonNegative"});
}

std::string textOf(Matrix form) {
    return nameAmong(form, {"Full", "Symmetric", "Hermitian"});
}

std::string textOf(Parity parity) {
    return nameAmong(parity, {"Even", "Odd"});
}

std::string textOf(Method method) {
    return nameAmong(method, {"Fft", "OverlapSave", "Direct"});
}

std::string textOf(Type type) {
    return std::string(nameOf(type));
}

std::string textOf(std::complex<double> value) {
    return fmt::format("{}{:+}i", value.real(), value.imag());
}

std::string textOf(double number) {
    return fmt::format("{}", number);
}

template <class Integer>
std::string textOf(const std::vector<Integer>& list) {
    return fmt::format("{{{}}}", fmt::join(list, ", "));
}

std::string textOf(const SpectrumCheck& check) {
    return fmt::format("{}{}", check.real ? "real, " : "", check.centred ? "centred" : "natural");
}

/// A spec, and the calls that made it.
struct Recipe {
    template <class... Arguments>
    using Setter = ConvolutionSpec& (ConvolutionSpec::*)(Arguments...) &;

    template <class... Arguments>
    void call(const char* name, std::type_identity_t<Setter<Arguments...>> setter,
              const Arguments&... arguments) {
        (spec.*setter)(arguments...);
        note(name, {textOf(arguments)...});
    }

    /// The last argument is the setting, if there is one.
    template <class Setting>
    void set(const char* name, std::type_identity_t<Setter<Setting>> setter,
             const std::optional<Setting>& setting) {
        if (setting) {
            call(name, setter, *setting);
        }
    }

    template <class Setting>
    void set(const char* name, std::type_identity_t<Setter<int, Setting>> setter, int axis,
             const std::optional<Setting>& setting) {
        if (setting) {
            call(name, setter, axis, *setting);
        }
    }

    template <class List>
    void setList(const char* name, std::type_identity_t<Setter<List>> setter, const List& list) {
        if (!list.empty()) {
            call(name, setter, list);
        }
    }

    void setFlag(const char* name, Setter<> setter, bool flag) {
        if (flag) {
            call(name, setter);
        }
    }

    void note(const char* name, std::initializer_list<std::string> arguments) {
        text += fmt::format(".{}({})", name, fmt::join(arguments.begin(), arguments.end(), ", "));
    }

    ConvolutionSpec spec;
    std::string text;
};

using Spec = ConvolutionSpec;

void addGeometry(Recipe& recipe, const Trial& trial) {
    recipe.call("mode", &Spec::mode, trial.mode);
    recipe.setList("axes", &Spec::axes, trial.axes);
    recipe.set("boundary", &Spec::boundary, trial.boundary);
    recipe.set("lags", &Spec::lags, trial.lags);
    recipe.setFlag("correlate", &Spec::correlate, trial.correlate);
    if (trial.constant != 0.0) {
        recipe.call("constant", &Spec::constant, trial.constant);
    }

    for (const AxisOptions& along : trial.along) {
        recipe.set("mode", &Spec::mode, along.axis, along.mode);
        recipe.set("boundary", &Spec::boundary, along.axis, along.boundary);
        recipe.set("lags", &Spec::lags, along.axis, along.lags);
        recipe.set("origin", &Spec::origin, along.axis, along.origin);
        recipe.set("transformLength", &Spec::transformLength, along.axis, along.transformLength);
        recipe.set("parity", &Spec::parity, along.axis, along.parity);
        recipe.set("decimate", &Spec::decimate, along.axis, along.decimate);
        recipe.set("upsample", &Spec::upsample, along.axis, along.upsample);
        recipe.set("dilate", &Spec::dilate, along.axis, along.dilate);
        if (along.window) {
            recipe.call("window", &Spec::window, along.axis, along.window->first, along.window->count);
        }
    }
}

void addMatrix(Recipe& recipe, const Trial& trial) {
    recipe.set("matrix", &Spec::matrix, trial.matrix);
    recipe.set("channelAxis", &Spec::channelAxis, trial.channelAxis);
    for (const Entry& entry : trial.absent) {
        recipe.call("absent", &Spec::absent, entry.row, entry.column);
    }
    for (const auto& [entry, axis, parity] : trial.parities) {
        recipe.call("parity", &Spec::parity, entry.row, entry.column, axis, parity);
    }
}

/// A spec names the type of a planar array's parts.
std::optional<Type> partType(std::optional<Type> type, bool planar) {
    return type && planar ? realTypeOf(*type) : type;
}

void addArrays(Recipe& recipe, const Trial& trial) {
    recipe.set("inputType", &Spec::inputType, partType(trial.inputType, trial.planarInput));
    recipe.set("kernelType", &Spec::kernelType, partType(trial.kernelType, trial.planarKernel));
    recipe.set("outputType", &Spec::outputType, partType(trial.outputType, trial.planarOutput));
    recipe.setList("inputStrides", &Spec::inputStrides, trial.inputStrides);
    recipe.setList("kernelStrides", &Spec::kernelStrides, trial.kernelStrides);
    recipe.setList("outputStrides", &Spec::outputStrides, trial.outputStrides);
    recipe.setFlag("separateInputs", &Spec::separateInputs, trial.separateInputs);
    recipe.setFlag("separateEntries", &Spec::separateEntries, trial.separateEntries);
    recipe.setFlag("separateOutputs", &Spec::separateOutputs, trial.separateOutputs);
    recipe.setFlag("planarInput", &Spec::planarInput, trial.planarInput);
    recipe.setFlag("planarKernel", &Spec::planarKernel, trial.planarKernel);
    recipe.setFlag("planarOutput", &Spec::planarOutput, trial.planarOutput);
    recipe.setFlag("inPlace", &Spec::inPlace, trial.inPlace);
}

Recipe recipeOf(const Trial& trial) {
    Recipe recipe{trial.tapless ? Spec(trial.type, trial.input) : Spec(trial.type, trial.input, trial.kernel),
                  fmt::format("({}, {}{})", nameOf(trial.type), textOf(trial.input),
                              trial.tapless ? "" : ", " + textOf(trial.kernel))};
    addGeometry(recipe, trial);
    addMatrix(recipe, trial);
    addArrays(recipe, trial);
    if (trial.scale != 1) {
        recipe.call("scale", &Spec::scale, trial.scale);
    }
    recipe.setList("sumSpectra", &Spec::sumSpectra, trial.summedAxes);
    recipe.setFlag("separable", &Spec::separable, trial.separable);
    recipe.setFlag("ignoreZeroTaps", &Spec::ignoreZeroTaps, trial.ignoreZeroTaps);
    recipe.setFlag("prepareInput", &Spec::prepareInput, trial.prepareInput);
    recipe.set("method", &Spec::method, trial.method);
    recipe.setFlag("callerWorkspace", &Spec::callerWorkspace, trial.callerWorkspace);
    return recipe;
}

} // namespace

Type Trial::typeOfOutput() const {
    return outputType.value_or(isComplex(typeOfInput()) || isComplex(typeOfKernel()) ? complexTypeOf(type)
                                                                                     : type);
}

Type Trial::precision() const {
    const bool wide = std::ranges::any_of(std::array{typeOfInput(), typeOfKernel(), typeOfOutput()},
                                          [](Type each) { return isDouble(each) || isWideInteger(each); });
    return wide ? Type::Float64 : Type::Float32;
}

ConvolutionSpec Trial::spec() const {
    ConvolutionSpec spec = recipeOf(variable.empty() ? *this : atBounds(*this)).spec;
    for (const VariableLength& each : variable) {
        spec.variable(each.axis);
    }
    return spec;
}

std::string Trial::describe() const {
    std::string text = fmt::format("{}, limits '{}', offset {}", recipeOf(*this).text, limits, offset);
    for (const auto& [axis, length, bound] : variable) {
        text += fmt::format(", axis {} variable up to {}", axis, bound);
    }
    text += nameAmong(spoiled, {"", ", NaNs in the input", ", NaNs in the kernel"});
    text += oneCall ? ", in one call" : "";
    text += onHost ? ", on the host" : "";
    text += ownStream ? ", on a new stream" : "";
    text += items ? fmt::format(", {} items", *items) : "";
    text += memory ? fmt::format(", in about {} bytes", *memory) : "";
    text += adjoint ? ", adjoint" : "";
    text += getSpectrum ? fmt::format(", getSpectrum({})", textOf(*getSpectrum)) : "";
    text += setSpectrum ? fmt::format(", setSpectrum({})", textOf(*setSpectrum)) : "";
    return sharer ? text + "; shared with " + sharer->describe() : text;
}

} // namespace gpuconv::trials
