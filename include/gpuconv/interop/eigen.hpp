#pragma once

#include <gpuconv/convolution.hpp>
#include <gpuconv/convolve.hpp>
#include <gpuconv/error.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>

/// Eigen's matrices, arrays, blocks, maps and tensors as operands, where they lie and in either storage
/// order.
///
/// Axis i is Eigen's index i. A matrix has two axes, and so has a vector: a column of taps convolves each
/// column.
namespace gpuconv::eigen {

namespace detail {

using gpuconv::detail::If;

template <class T, class = void>
inline constexpr bool isDense = false;

template <class T>
inline constexpr bool
    isDense<T, std::void_t<decltype(T::Flags), decltype(std::declval<const T&>().rowStride())>> =
        (T::Flags & Eigen::DirectAccessBit) != 0;

template <class T, class = void>
inline constexpr bool isTensor = false;

template <class T>
inline constexpr bool isTensor<
    T, std::void_t<decltype(T::NumIndices), decltype(T::Layout), decltype(std::declval<const T&>().data()),
                   decltype(std::declval<const T&>().dimension(0))>> = true;

template <class T, class = void>
inline constexpr bool isOperand = false;

template <class T>
inline constexpr bool isOperand<T, std::enable_if_t<isDense<T> || isTensor<T>>> =
    gpuconv::detail::isElement<std::remove_const_t<typename T::Scalar>>; // NOLINT: C++17 needs the typename

template <class... Arguments>
using IfOperands = If<(isOperand<std::decay_t<Arguments>> && ...)>;

} // namespace detail

#ifdef __cpp_concepts
/// One whose elements are in memory. For an expression such as `a + b`, call `eval()`.
template <class T>
concept Dense = detail::isDense<T>;

/// A `Tensor`, `TensorFixedSize` or `TensorMap`.
template <class T>
concept Tensor = detail::isTensor<T>;

/// What the functions below take: either of those, with elements that gpuconv has a `Type` for.
template <class T>
concept Operand = detail::isOperand<T>;
#endif

struct Layout {
    Type type = Type::Float32;
    Shape shape;
    Strides strides;

    bool operator==(const Layout& other) const {
        return type == other.type && shape == other.shape && strides == other.strides;
    }
    bool operator!=(const Layout& other) const { return !(*this == other); }
};

template <class T, detail::IfOperands<T> = true>
Layout layoutOf(const T& a) {
    Layout layout{typeOf<std::remove_const_t<typename T::Scalar>>, {}, {}};
    if constexpr (detail::isDense<T>) {
        layout.shape = {a.rows(), a.cols()};
        layout.strides = {a.rows() > 1 ? a.rowStride() : 1, a.cols() > 1 ? a.colStride() : 1};
    } else {
        constexpr int rank = T::NumIndices;
        layout.shape.resize(rank);
        layout.strides.resize(rank);
        std::int64_t stride = 1;
        for (int step = 0; step < rank; ++step) {
            const int axis = static_cast<int>(T::Layout) == Eigen::RowMajor ? rank - 1 - step : step;
            layout.shape[axis] = a.dimension(axis);
            layout.strides[axis] = stride;
            stride *= a.dimension(axis);
        }
    }
    return layout;
}

/// The memory of an operand, for plans of your own: a `View` if it can be written, else a `ConstView`.
template <class T, detail::IfOperands<T> = true>
auto view(T&& a) {
    const Layout layout = layoutOf(a);
    std::int64_t lowest = 0;
    std::int64_t highest = 0;
    for (std::size_t axis = 0; axis < layout.shape.size() && a.size() > 0; ++axis) {
        const std::int64_t reach = (layout.shape[axis] - 1) * layout.strides[axis];
        (reach < 0 ? lowest : highest) += reach;
    }
    auto* const start = a.data() + lowest;
    using Viewed =
        std::conditional_t<std::is_const_v<std::remove_pointer_t<decltype(a.data())>>, ConstView, View>;
    return Viewed(start, layout.type, a.size() > 0 ? highest - lowest + 1 : 0);
}

/// A mode, or a function that sets any options on the spec. The operands give its types, shapes and strides.
class Options {
public:
    Options(Mode mode = Mode::Full) : set_([mode](ConvolutionSpec& spec) { spec.mode(mode); }) {}

    template <class Set, detail::If<std::is_invocable_v<Set, ConvolutionSpec&>> = true>
    Options(Set set) : set_(std::move(set)) {}

    void operator()(ConvolutionSpec& spec) const { set_(spec); }

private:
    std::function<void(ConvolutionSpec&)> set_;
};

namespace detail {

inline std::string textOf(const std::vector<std::int64_t>& numbers) {
    std::string text;
    for (const std::int64_t number : numbers) {
        text += (text.empty() ? "" : ", ") + std::to_string(number);
    }
    return "[" + text + "]";
}

inline std::string textOf(const Layout& layout) {
    return std::string(nameOf(layout.type)) + " " + textOf(layout.shape) + " with strides " +
           textOf(layout.strides);
}

inline ConvolutionSpec specOf(const Layout& input, const Layout& kernel, const Options& options) {
    ConvolutionSpec spec(input.type, input.shape, kernel.shape);
    options(spec.kernelType(kernel.type).inputStrides(input.strides).kernelStrides(kernel.strides));
    return spec;
}

inline ConvolutionSpec specOf(const Layout& input, const Layout& kernel, const Layout& output,
                              const Options& options) {
    ConvolutionSpec spec = specOf(input, kernel, options).outputType(output.type);
    if (const Shape expected = spec.outputShape(); expected != output.shape) {
        throw Error(ErrorCode::InvalidArgument,
                    "the output has shape " + textOf(output.shape) + ", but the result " + textOf(expected));
    }
    return spec.outputStrides(output.strides);
}

} // namespace detail

/// As `gpuconv::convolve`. The output must already have the result's shape.
template <class Input, class Kernel, class Output, detail::IfOperands<Input, Kernel, Output> = true>
void convolve(const Input& input, const Kernel& kernel, Output&& output, const Options& options = {}) {
    gpuconv::convolve(view(input), view(kernel), view(output),
                      detail::specOf(layoutOf(input), layoutOf(kernel), layoutOf(output), options));
}

/// Gives a new matrix or array, as the input is.
template <class Input, class Kernel, detail::If<detail::isDense<Input> && detail::isDense<Kernel>> = true>
auto convolve(const Input& input, const Kernel& kernel, const Options& options = {}) {
    using Scalar = decltype(typename Input::Scalar() * typename Kernel::Scalar());
    using Result = std::conditional_t<std::is_base_of_v<Eigen::ArrayBase<Input>, Input>,
                                      Eigen::Array<Scalar, Eigen::Dynamic, Eigen::Dynamic>,
                                      Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>>;
    const Shape shape =
        detail::specOf(layoutOf(input), layoutOf(kernel), options).outputType(typeOf<Scalar>).outputShape();
    Result output(shape.at(0), shape.at(1));
    convolve(input, kernel, output, options);
    return output;
}

/// A plan for operands that are laid out as the given ones, whose elements it does not touch. Others are
/// refused.
class Convolution {
public:
    template <class Input, class Kernel, class Output, detail::IfOperands<Input, Kernel, Output> = true>
    Convolution(const Device& device, const Input& input, const Kernel& kernel, const Output& output,
                const Options& options = {})
        : input_(layoutOf(input)), kernel_(layoutOf(kernel)), output_(layoutOf(output)),
          plan_(device, detail::specOf(input_, kernel_, output_, options)) {}

    template <class Kernel, detail::IfOperands<Kernel> = true>
    Convolution& setKernel(const Kernel& kernel) & {
        require("kernel", layoutOf(kernel), kernel_);
        plan_.setKernel(view(kernel));
        return *this;
    }

    template <class Kernel, detail::IfOperands<Kernel> = true>
    Convolution setKernel(const Kernel& kernel) && {
        return std::move(setKernel(kernel));
    }

    template <class Input, class Output, detail::IfOperands<Input, Output> = true>
    void apply(const Input& input, Output&& output, const ApplyOptions& options = {}) const {
        require("input", layoutOf(input), input_);
        require("output", layoutOf(output), output_);
        plan_.apply(view(input), view(output), options);
    }

    PlanInfo info() const { return plan_.info(); }

private:
    static void require(const std::string& name, const Layout& given, const Layout& planned) {
        if (given != planned) {
            throw Error(ErrorCode::InvalidArgument, "the " + name + " is " + detail::textOf(given) +
                                                        ", but the plan is for " + detail::textOf(planned));
        }
    }

    Layout input_;
    Layout kernel_;
    Layout output_;
    gpuconv::Convolution plan_;
};

} // namespace gpuconv::eigen
