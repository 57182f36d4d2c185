#pragma once

#include <gpuconv/gpuconv.hpp>

#include <optional>
#include <string>
#include <vector>

namespace gpuconv::test {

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

    std::optional<int> mostLaunches;

    ConvolutionSpec spec() const;
    std::string describe() const;
};

/// What went wrong, if anything: an error past the bound, a changed input, a write outside the output's
/// elements, or other bits from a second run.
std::optional<std::string> faultOf(const Trial& trial, const Device& device, unsigned seed);

/// Runs trials on the test device and fails the test for each fault. With `GPUCONV_TEST_PARTS=N` it takes one
/// in N: the part `GPUCONV_TEST_PART`, or the first. `GPUCONV_TEST_THREADS` run at once, or 2.
void checkTrials(const std::vector<Trial>& trials);

inline const std::vector<Type> allTypes{Type::Float32, Type::ComplexFloat32, Type::Float64,
                                        Type::ComplexFloat64};
inline const std::vector<Mode> allModes{Mode::Full, Mode::Same, Mode::Valid, Mode::Causal, Mode::Circular};

} // namespace gpuconv::test
