#include "checked_spec.hpp"

#include "access.hpp"
#include "fusion/grid.hpp"
#include "support/fail.hpp"
#include "support/integers.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace gpuconv {
namespace {

using Settings = detail::Access::SpecState;
using fusion::Axis;
using fusion::Extent;

constexpr std::size_t maxRank = 8;
constexpr ErrorCode invalid = ErrorCode::InvalidArgument;

ArrayLayout checkedLayout(std::string_view name, Type type, const Shape& shape,
                          const std::optional<Strides>& strides) {
    if (shape.empty() || shape.size() > maxRank) {
        fail(shape.empty() ? invalid : ErrorCode::LimitExceeded,
             "the {} has rank {}; the rank must be from 1 to {}", name, shape.size(), maxRank);
    }
    if (std::ranges::min(shape) < 1) {
        fail(invalid, "the {} has shape {}; it may not be empty, so every extent must be at least 1", name,
             shape);
    }
    if (strides && strides->size() != shape.size()) {
        fail(invalid, "the {} has strides {} but shape {}; give one stride for each axis", name, *strides,
             shape);
    }

    ArrayLayout layout{name, type, shape, strides.value_or(denseStrides(shape))};
    if (std::max(layout.elements(), layout.span()) > maxElements) {
        fail(ErrorCode::LimitExceeded, "the {} of shape {}{} is too large; it may span at most {} elements",
             name, shape, strides ? fmt::format(" and strides {}", *strides) : "", maxElements);
    }
    for (std::size_t a = 0; a < shape.size(); ++a) {
        layout.strides[a] = shape[a] == 1 ? 0 : layout.strides[a];
    }
    sizeOf(type); // It refuses a value that is no type.
    return layout;
}

/// An array along axis `a` of the broadcast shape.
Extent extentOf(const ArrayLayout& layout, std::size_t a, std::size_t rank) {
    const std::size_t missing = rank - layout.shape.size();
    return a < missing ? Extent{} : Extent{layout.shape[a - missing], layout.strides[a - missing]};
}

void markConvolved(std::vector<Axis>& axes, const Settings& settings) {
    const int rank = static_cast<int>(axes.size());
    if (!settings.axes) {
        for (int a = rank - static_cast<int>(settings.kernel.shape.size()); a < rank; ++a) {
            axes[a].convolved = true;
        }
        return;
    }

    if (settings.axes->empty()) {
        fail(invalid, "the list of axes is empty; name at least one axis to convolve");
    }
    for (const int a : *settings.axes) {
        if (a < -rank || a >= rank) {
            fail(invalid, "axis {} does not exist; the broadcast shape has axes 0 to {}, or {} to -1", a,
                 rank - 1, -rank);
        }
        if (std::exchange(axes[(a + rank) % rank].convolved, true)) {
            fail(invalid, "the axes {} name axis {} twice", *settings.axes, (a + rank) % rank);
        }
    }
}

void applyMode(Axis& axis, Mode mode) {
    const std::int64_t n = axis.input.count;
    const std::int64_t k = axis.kernel.count;
    axis.output.count = n;
    switch (mode) {
        case Mode::Full: axis.output.count = n + k - 1; return;
        case Mode::Same: axis.start = (k - 1) / 2; return;
        case Mode::Valid:
            axis.start = std::min(n, k) - 1;
            axis.output.count = std::abs(n - k) + 1;
            return;
        case Mode::Causal: return;
        case Mode::Circular: axis.periodic = true; return;
    }
    fail(invalid, "{} is not a mode", static_cast<int>(mode));
}

/// The axes of the broadcast shape, all but their output strides.
std::vector<Axis> checkedAxes(const ArrayLayout& input, const ArrayLayout& kernel, const Settings& settings) {
    std::vector<Axis> axes(std::max(input.shape.size(), kernel.shape.size()));
    markConvolved(axes, settings);

    bool inputLarger = false;
    bool kernelLarger = false;
    for (std::size_t a = 0; a < axes.size(); ++a) {
        Axis& axis = axes[a];
        axis.label = static_cast<int>(a);
        axis.input = extentOf(input, a, axes.size());
        axis.kernel = extentOf(kernel, a, axes.size());
        const auto [fewer, more] = std::minmax(axis.input.count, axis.kernel.count);
        if (axis.convolved) {
            applyMode(axis, settings.mode);
            inputLarger = inputLarger || axis.input.count > fewer;
            kernelLarger = kernelLarger || axis.kernel.count > fewer;
        } else if (fewer == 1 || fewer == more) {
            axis.output.count = more;
        } else {
            fail(invalid,
                 "input shape {} and kernel shape {} do not broadcast: axis {} is not convolved, so its "
                 "extents {} "
                 "and {} must be equal, or one of them 1",
                 input.shape, kernel.shape, a, axis.input.count, axis.kernel.count);
        }
    }

    if (settings.mode == Mode::Valid && inputLarger && kernelLarger) {
        fail(invalid,
             "valid mode needs one operand to be the larger on every convolved axis, but the input has shape "
             "{} and the kernel {}",
             input.shape, kernel.shape);
    }
    return axes;
}

Type checkedOutputType(const Settings& settings, Type input, Type kernel) {
    const bool complex = isComplex(input) || isComplex(kernel);
    const Type type = settings.output.type.value_or(complex ? complexOf(settings.type) : settings.type);
    if (complex && !isComplex(type)) {
        fail(invalid, "the output type is {}, but a {} input and a {} kernel give a complex result; use {}",
             nameOf(type), nameOf(input), nameOf(kernel), nameOf(complexOf(type)));
    }
    return type;
}

ArrayLayout checkedOutput(const Settings& settings, const std::vector<Axis>& axes, const ArrayLayout& input,
                          Type type) {
    Shape shape;
    Strides inputStrides;
    for (const Axis& axis : axes) {
        shape.push_back(axis.output.count);
        inputStrides.push_back(axis.input.stride);
    }

    const bool sameShape =
        std::ranges::all_of(axes, [](const Axis& axis) { return axis.input.count == axis.output.count; });
    if (settings.inPlace && (!sameShape || type != input.type)) {
        fail(
            invalid,
            "in-place use needs equal layouts, but the input is {} of shape {} and the output {} of shape {}",
            nameOf(input.type), input.shape, nameOf(type), shape);
    }

    const bool inherits = settings.inPlace && !settings.output.strides;
    ArrayLayout output =
        checkedLayout("output", type, shape, inherits ? inputStrides : settings.output.strides);
    if (settings.inPlace && output.strides != inputStrides) {
        fail(invalid, "in-place use needs equal layouts, but the input has strides {} and the output {}",
             inputStrides, output.strides);
    }
    if (overlapsItself(output)) {
        fail(invalid, "the output's strides {} put several of its {} elements in one place", output.strides,
             shape);
    }
    return output;
}

void checkSize(const std::vector<Axis>& axes) {
    Shape padded;
    std::int64_t elements = 1;
    for (const Axis& axis : axes) {
        padded.push_back(axis.convolved ? fusion::shortestPaddedLength(axis) : axis.output.count);
        elements = cappedProduct(elements, padded.back());
    }
    if (elements > maxElements) {
        fail(ErrorCode::LimitExceeded, "the padded problem has shape {}; it may hold at most {} elements",
             padded, maxElements);
    }
}

} // namespace

CheckedSpec::CheckedSpec(const ConvolutionSpec& spec) {
    const Settings& settings = detail::Access::state(spec);
    const auto operand = [&](std::string_view name, const Settings::Array& array) {
        return checkedLayout(name, array.type.value_or(settings.type), array.shape, array.strides);
    };
    callerWorkspace = settings.callerWorkspace;
    input = operand("input", settings.input);
    kernel = operand("kernel", settings.kernel);

    std::vector<Axis> axes = checkedAxes(input, kernel, settings);
    output = checkedOutput(settings, axes, input, checkedOutputType(settings, input.type, kernel.type));
    for (std::size_t a = 0; a < axes.size(); ++a) {
        axes[a].output.stride = output.strides[a];
    }
    checkSize(axes);
    if (!axes.front().convolved) {
        axes.front().perItem = 1;
        batch = axes.front().output.count;
    }

    problem = fusion::simplified(
        {std::move(axes), input.type, kernel.type, output.type, settings.scale, settings.inPlace});
    const double largestScale = isDouble(problem.workingType()) ? 1e307 : 1e38;
    if (!(std::abs(settings.scale) <= largestScale)) {
        fail(invalid, "the scale is {}; it must be a number of magnitude at most {}", settings.scale,
             largestScale);
    }
}

} // namespace gpuconv
