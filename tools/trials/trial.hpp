#pragma once

#include <gpuconv/convolution_spec.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace gpuconv::trials {

/// A run of integers.
struct Range {
    std::int64_t first = 0;
    std::int64_t count = 0;

    std::int64_t last() const { return first + count - 1; }
    bool contains(std::int64_t i) const { return first <= i && i <= last(); }
    Range negated() const { return {-last(), count}; }
};

/// What a spec says of one axis.
struct AxisOptions {
    int axis = 0;
    std::optional<Mode> mode;
    std::optional<Boundary> boundary;
    std::optional<Lags> lags;
    std::optional<std::int64_t> origin;
    std::optional<Range> window;
    std::optional<std::int64_t> transformLength;
    std::optional<Parity> parity;
    std::optional<std::int64_t> decimate;
    std::optional<std::int64_t> upsample;
    std::optional<std::int64_t> dilate;
};

struct Entry {
    int row = 0;
    int column = 0;
};

struct EntryParity {
    Entry entry;
    int axis = 0;
    Parity parity = Parity::Even;
};

/// How a trial passes spectra.
struct SpectrumCheck {
    bool centred = false;
    bool real = false; ///< Whether `setSpectrum` gets a real array.
};

/// A variable axis. The trial's own shapes and strides are those of its calls.
struct VariableLength {
    int axis = 0;
    std::int64_t length = 1;
    std::int64_t bound = 1;
};

/// One convolution of random data, to be compared with the oracle. What is empty is left to its default.
struct Trial {
    Type type = Type::Float32;
    Shape input;
    Shape kernel;
    Mode mode = Mode::Full;
    std::string limits;
    std::vector<int> axes;

    std::optional<Boundary> boundary;
    std::complex<double> constant;
    std::optional<Lags> lags;
    bool correlate = false;
    std::vector<AxisOptions> along;

    std::optional<Matrix> matrix;
    std::optional<int> channelAxis;
    std::vector<Entry> absent;
    std::vector<EntryParity> parities;

    std::optional<Type> inputType;
    std::optional<Type> kernelType;
    std::optional<Type> outputType;
    Strides inputStrides;
    Strides kernelStrides;
    Strides outputStrides;
    bool separateInputs = false;
    bool separateEntries = false;
    bool separateOutputs = false;
    bool planarInput = false;
    bool planarKernel = false;
    bool planarOutput = false;
    double scale = 1;
    bool inPlace = false;
    bool prepareInput = false;
    std::optional<Method> method;
    bool tapless = false; ///< The spec has no kernel, which is as a single tap of 1.
    bool filters = false; ///< The spec gets an `onSpectrum` besides.
    std::vector<int> summedAxes;
    bool separable = false;
    bool ignoreZeroTaps = false; ///< Some taps are then 0.

    /// The operand in which a few values are NaN or infinite. An adjoint's own operand is then spoiled too.
    enum class Spoiled { None, Input, Kernel };
    Spoiled spoiled = Spoiled::None;

    bool onHost = false;
    int offset = 0; ///< Of each array in its memory.
    bool ownStream = false;
    bool callerWorkspace = false;
    std::optional<std::int64_t> items;

    /// The device's memory: this, doubled until the smallest piece fits.
    std::optional<std::int64_t> memory;

    std::vector<VariableLength> variable;
    bool oneCall = false; ///< It calls `convolve` and `convolveAdjoint`, and makes no plan.

    // What is checked besides the result.

    std::optional<int> mostLaunches;
    bool adjoint = false; ///< Of the plan, of that adjoint, of the sharer, and once a spectrum is set.
    std::shared_ptr<const Trial> sharer; ///< A second plan, made from this one's prepared kernel.
    std::optional<SpectrumCheck> getSpectrum;
    std::optional<SpectrumCheck> setSpectrum;

    Type typeOfInput() const { return inputType.value_or(type); }
    Type typeOfKernel() const { return kernelType.value_or(type); }
    Type typeOfOutput() const;

    /// The real type that the plan computes in.
    Type precision() const;

    ConvolutionSpec spec() const;

    /// The calls that make the spec, then the rest.
    std::string describe() const;
};

inline bool isComplex(Type type) {
    return type == Type::ComplexFloat32 || type == Type::ComplexFloat64;
}

inline bool isDouble(Type type) {
    return type == Type::Float64 || type == Type::ComplexFloat64;
}

/// The only integers that trials store are those too wide for a float.
inline bool isWideInteger(Type type) {
    return type == Type::Int32 || type == Type::UInt32 || type == Type::Int64;
}

inline Type realTypeOf(Type type) {
    return isDouble(type) ? Type::Float64 : Type::Float32;
}

inline Type complexTypeOf(Type type) {
    return isDouble(type) ? Type::ComplexFloat64 : Type::ComplexFloat32;
}

inline const std::vector<Type> allTypes{Type::Float32, Type::ComplexFloat32, Type::Float64,
                                        Type::ComplexFloat64};
inline const std::vector<Mode> allModes{Mode::Full, Mode::Same, Mode::Valid, Mode::Causal, Mode::Circular};
inline const std::vector<Boundary> allBoundaries{Boundary::Zero,    Boundary::Constant, Boundary::Wrap,
                                                 Boundary::Nearest, Boundary::Reflect,  Boundary::Mirror};
inline const std::vector<Method> allMethods{Method::Fft, Method::OverlapSave, Method::Direct};

} // namespace gpuconv::trials
