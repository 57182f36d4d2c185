#include <gpuconv/convolution_spec.hpp>

#include "checked_spec.hpp"

namespace gpuconv {

ConvolutionSpec::ConvolutionSpec(Type type, Shape input, Shape kernel)
    : state_(std::make_shared<State>(
          State{.type = type, .input = {std::move(input)}, .kernel = {std::move(kernel)}})) {}

/// Copies of a spec share their state, so a change goes to a fresh one.
ConvolutionSpec::State& ConvolutionSpec::edit() {
    const auto fresh = std::make_shared<State>(*state_);
    state_ = fresh;
    return *fresh;
}

ConvolutionSpec& ConvolutionSpec::mode(Mode mode) {
    edit().mode = mode;
    return *this;
}

ConvolutionSpec& ConvolutionSpec::axes(std::vector<int> axes) {
    edit().axes = std::move(axes);
    return *this;
}

ConvolutionSpec& ConvolutionSpec::scale(double factor) {
    edit().scale = factor;
    return *this;
}

ConvolutionSpec& ConvolutionSpec::inputType(Type type) {
    edit().input.type = type;
    return *this;
}

ConvolutionSpec& ConvolutionSpec::kernelType(Type type) {
    edit().kernel.type = type;
    return *this;
}

ConvolutionSpec& ConvolutionSpec::outputType(Type type) {
    edit().output.type = type;
    return *this;
}

ConvolutionSpec& ConvolutionSpec::inputStrides(Strides strides) {
    edit().input.strides = std::move(strides);
    return *this;
}

ConvolutionSpec& ConvolutionSpec::kernelStrides(Strides strides) {
    edit().kernel.strides = std::move(strides);
    return *this;
}

ConvolutionSpec& ConvolutionSpec::outputStrides(Strides strides) {
    edit().output.strides = std::move(strides);
    return *this;
}

ConvolutionSpec& ConvolutionSpec::inPlace() {
    edit().inPlace = true;
    return *this;
}

ConvolutionSpec& ConvolutionSpec::callerWorkspace() {
    edit().callerWorkspace = true;
    return *this;
}

Shape ConvolutionSpec::outputShape() const {
    return CheckedSpec(*this).output.shape;
}

Type ConvolutionSpec::outputType() const {
    return CheckedSpec(*this).output.type;
}

} // namespace gpuconv
