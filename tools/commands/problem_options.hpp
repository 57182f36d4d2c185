#pragma once

#include <gpuconv/convolution_spec.hpp>

#include <optional>
#include <string>
#include <vector>

namespace gpuconv::cli {

/// What every subcommand that plans a convolution takes. What is empty is left at its default.
struct ProblemOptions {
    Mode mode = Mode::Full;
    std::vector<int> axes;
    std::optional<Boundary> boundary;
    bool correlate = false;
    std::optional<Matrix> matrix;
    std::optional<Method> method;
    std::string device;

    ConvolutionSpec specFor(Type type, const Shape& input, const Shape& kernel) const {
        ConvolutionSpec spec(type, input, kernel);
        spec.mode(mode);
        if (!axes.empty()) {
            spec.axes(axes);
        }
        if (boundary) {
            spec.boundary(*boundary);
        }
        if (correlate) {
            spec.correlate();
        }
        if (matrix) {
            spec.matrix(*matrix);
        }
        if (matrix && !axes.empty()) {
            // The kernel starts with its entries, whichever of its other axes are convolved.
            spec.channelAxis((matrix == Matrix::Full ? 1 : 0) - static_cast<int>(kernel.size()));
        }
        if (method) {
            spec.method(*method);
        }
        return spec;
    }
};

} // namespace gpuconv::cli
