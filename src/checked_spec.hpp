#pragma once

#include "array_layout.hpp"
#include "fusion/problem.hpp"

#include <gpuconv/convolution_spec.hpp>

#include <optional>

namespace gpuconv {

/// What the caller set, as it was given.
struct ConvolutionSpec::State {
    struct Array {
        Shape shape;
        std::optional<Type> type;
        std::optional<Strides> strides;
    };

    Type type = Type::Float32;
    Array input;
    Array kernel;
    Array output;
    Mode mode = Mode::Full;
    std::optional<std::vector<int>> axes;
    double scale = 1;
    bool inPlace = false;
    bool callerWorkspace = false;
};

/// A valid spec with its defaults filled in.
struct CheckedSpec {
    /// Throws `InvalidArgument` or `LimitExceeded`.
    explicit CheckedSpec(const ConvolutionSpec& spec);

    ArrayLayout input;
    ArrayLayout kernel;
    ArrayLayout output;
    fusion::Problem problem;
    std::optional<std::int64_t> batch; ///< The extent of the first axis, unless that is convolved.
    bool callerWorkspace = false;

    bool operator==(const CheckedSpec&) const = default;
};

} // namespace gpuconv
