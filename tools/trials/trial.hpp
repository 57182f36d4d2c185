#pragma once

#include <gpuconv/gpuconv.hpp>

#include <optional>
#include <string>
#include <vector>

namespace gpuconv::trials {

/// One convolution of random data, to be compared with the oracle.
struct Trial {
    Type type = Type::Float32;
    Shape input;
    Shape kernel;
    Mode mode = Mode::Full;
    std::string limits;
    std::vector<int> axes; ///< Empty for the default.

    std::optional<Type> inputType;
    std::optional<Type> kernelType;
    std::optional<Type> outputType;
    Strides inputStrides; ///< Each empty for the default.
    Strides kernelStrides;
    Strides outputStrides;
    double scale = 1;
    bool inPlace = false;
    bool onHost = false;
    int offset = 0; ///< Of each array in its memory.

    bool ownStream = false;
    bool callerWorkspace = false;
    std::optional<std::int64_t> items;

    /// The device's memory: this, doubled until the smallest piece fits.
    std::optional<std::int64_t> memory;

    std::optional<int> mostLaunches;

    ConvolutionSpec spec() const;
    std::string describe() const;
};

inline const std::vector<Type> allTypes{Type::Float32, Type::ComplexFloat32, Type::Float64,
                                        Type::ComplexFloat64};
inline const std::vector<Mode> allModes{Mode::Full, Mode::Same, Mode::Valid, Mode::Causal, Mode::Circular};

} // namespace gpuconv::trials
