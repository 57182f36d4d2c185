#pragma once

#include <gpuconv/types.hpp>

#include <memory>
#include <vector>

namespace gpuconv {

/// Which part of `y[i] = sum_j h[j] * x[i + s - j]` is kept along a convolved axis of N samples and K taps.
/// Outside the input, x is zero, except in `Circular`.
enum class Mode {
    Full,     ///< s = 0, N + K - 1 outputs.
    Same,     ///< s = (K - 1) / 2 rounded down, N outputs, even when K > N.
    Valid,    ///< s = min(N, K) - 1, |N - K| + 1 outputs. One operand must be the larger on every such axis.
    Causal,   ///< s = 0, N outputs.
    Circular, ///< s = 0, N outputs, x periodic. Taps beyond N wrap and add.
};

/// A convolution problem: shapes, types and layouts, but no data and no device.
///
/// The two shapes align from the right, and the axes that are not convolved broadcast as in NumPy. The rank
/// is at most 8. Setters never throw; a spec is checked when a plan is made from it.
class ConvolutionSpec {
public:
    /// `type` is the default for input, kernel and output.
    ConvolutionSpec(Type type, Shape input, Shape kernel);

    /// The default is `Mode::Full`.
    ConvolutionSpec& mode(Mode mode);

    /// The convolved axes of the broadcast shape; negative ones count from the end. The default is all of the
    /// kernel's axes.
    ConvolutionSpec& axes(std::vector<int> axes);

    /// A factor on the result, at no cost. The default is 1.
    ConvolutionSpec& scale(double factor);

    /// Arithmetic is in double if any of the three arrays is. The output is complex if either operand is.
    ConvolutionSpec& inputType(Type type);
    ConvolutionSpec& kernelType(Type type);
    ConvolutionSpec& outputType(Type type);

    /// One stride for each axis of that array's own shape; the default is dense and row-major. Strides may be
    /// negative. Those of input and kernel may be zero or overlap; no two outputs may share an element.
    ConvolutionSpec& inputStrides(Strides strides);
    ConvolutionSpec& kernelStrides(Strides strides);
    ConvolutionSpec& outputStrides(Strides strides);

    /// Lets `apply` take one view as both input and output. They need the same type, shape and strides; the
    /// output's strides then default to the input's.
    ConvolutionSpec& inPlace();

    /// The plan allocates no workspace: each `apply` that needs one is given it.
    ConvolutionSpec& callerWorkspace();

    /// What the output will be. These check the spec, and throw `Error` if it is invalid.
    Shape outputShape() const;
    Type outputType() const;

private:
    friend struct detail::Access;
    struct State;

    State& edit();

    std::shared_ptr<const State> state_;
};

} // namespace gpuconv
