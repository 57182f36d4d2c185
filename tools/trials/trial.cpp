#include "trials/trial.hpp"

#include <fmt/ranges.h>

namespace gpuconv::trials {

ConvolutionSpec Trial::spec() const {
    ConvolutionSpec spec(type, input, kernel);
    spec.mode(mode).scale(scale).inputType(inputType.value_or(type)).kernelType(kernelType.value_or(type));
    if (outputType) {
        spec.outputType(*outputType);
    }
    if (!axes.empty()) {
        spec.axes(axes);
    }
    if (!inputStrides.empty()) {
        spec.inputStrides(inputStrides);
    }
    if (!kernelStrides.empty()) {
        spec.kernelStrides(kernelStrides);
    }
    if (!outputStrides.empty()) {
        spec.outputStrides(outputStrides);
    }
    if (callerWorkspace) {
        spec.callerWorkspace();
    }
    return inPlace ? spec.inPlace() : spec;
}

std::string Trial::describe() const {
    return fmt::format("{} {} strides {} * {} {} strides {} -> {} strides {}, mode {}, axes {}, scale {}, "
                       "offset {}{}{}{}{}{}{}, limits '{}'",
                       nameOf(inputType.value_or(type)), input, inputStrides,
                       nameOf(kernelType.value_or(type)), kernel, kernelStrides,
                       nameOf(outputType.value_or(type)), outputStrides, static_cast<int>(mode), axes, scale,
                       offset, inPlace ? ", in place" : "", onHost ? ", on the host" : "",
                       ownStream ? ", on a new stream" : "", callerWorkspace ? ", with a workspace" : "",
                       items ? fmt::format(", {} items", *items) : "",
                       memory ? fmt::format(", in about {} bytes", *memory) : "", limits);
}

} // namespace gpuconv::trials
