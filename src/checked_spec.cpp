#include "checked_spec.hpp"

#include "checked_matrix.hpp"
#include "fusion/lags.hpp"
#include "geometry.hpp"
#include "support/integers.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace gpuconv {
namespace {

using fusion::Axis;
using fusion::Channel;
using fusion::Line;
using fusion::Problem;

constexpr std::size_t maxRank = 8;
constexpr ErrorCode invalid = ErrorCode::InvalidArgument;

void checkShape(std::string_view name, const Shape& shape) {
    if (shape.empty() || shape.size() > maxRank) {
        fail(shape.empty() ? invalid : ErrorCode::LimitExceeded,
             "the {} has rank {}; the rank must be from 1 to {}", name, shape.size(), maxRank);
    }
    if (std::ranges::min(shape) < 1) {
        fail(invalid, "the {} has shape {}; it may not be empty, so every extent must be at least 1", name,
             shape);
    }
}

/// Also gives the problem the array's type, counts and strides.
ArrayLayout placeArray(Problem& problem, fusion::Array array, std::string_view name,
                       const Settings::Array& given, Type type, const Broadcast& broadcast) {
    const auto& [shape, ownType, strides, isSeparate] = given;
    if (strides && strides->size() != shape.size()) {
        fail(invalid, "the {} has strides {} but shape {}; give one stride for each axis", name, *strides,
             shape);
    }
    const std::vector<int> places = broadcast.placesIn(array, shape.size());

    ArrayLayout layout{name, ownType.value_or(type), shape};
    for (std::size_t a = 0; a < places.size(); ++a) {
        if (isSeparate && places[a] >= 0 && problem.axes[a].channel != Channel::None) {
            layout.parts = cappedProduct(layout.parts, std::exchange(layout.shape[places[a]], 1));
        }
    }
    layout.strides = strides.value_or(denseStrides(layout.shape));
    if (std::max(cappedProduct(layout.elements(), layout.parts), layout.span()) > maxElements) {
        fail(ErrorCode::LimitExceeded, "the {} of shape {}{} is too large; it may span at most {} elements",
             name, shape, strides ? fmt::format(" and strides {}", *strides) : "", maxElements);
    }
    sizeOf(layout.type); // It refuses a value that is no type.

    for (std::size_t a = 0; a < places.size(); ++a) {
        if (const int place = places[a]; place >= 0) {
            layout.strides[place] = layout.shape[place] == 1 ? 0 : layout.strides[place];
            Line& line = problem.axes[a].*array.line;
            line = Line::plain(shape[place], layout.strides[place], line.first);
        }
    }
    layout.hasFirstAxis = places.front() == 0;
    problem.*array.operand = {.type = layout.type, .isSeparate = isSeparate};
    return layout;
}

void broadcastBatches(std::vector<Axis>& axes, const Settings& settings) {
    for (Axis& axis : axes) {
        if (axis.isConvolved() || axis.channel != Channel::None) {
            continue;
        }
        const auto [fewer, more] = std::minmax(axis.input.count, axis.kernel.count);
        if (fewer != 1 && fewer != more) {
            fail(invalid,
                 "input shape {} and kernel shape {} do not broadcast: axis {} is not convolved, so its "
                 "extents {} and {} must be equal, or one of them 1",
                 settings.input.shape, settings.kernel.shape, axis.label, axis.input.count,
                 axis.kernel.count);
        }
        axis.extent = axis.output.count = more;
    }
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

/// With leading axes of extent 1.
ArrayLayout withRank(ArrayLayout layout, std::size_t rank) {
    const std::size_t missing = rank - std::min(rank, layout.shape.size());
    layout.shape.insert(layout.shape.begin(), missing, 1);
    layout.strides.insert(layout.strides.begin(), missing, 0);
    return layout;
}

void checkInPlace(const ArrayLayout& applied, const ArrayLayout& output) {
    const ArrayLayout from = withRank(applied, output.shape.size());
    if (from.parts != output.parts) {
        fail(invalid, "in-place use needs equal layouts, but the {} comes in {} views and the output in {}",
             from.name, from.parts, output.parts);
    }
    if (from.shape != output.shape || from.type != output.type) {
        fail(invalid,
             "in-place use needs equal layouts, but the {} is {} of shape {} and the output {} of shape {}",
             from.name, nameOf(from.type), applied.shape, nameOf(output.type), output.shape);
    }
    if (from.strides != output.strides) {
        fail(invalid, "in-place use needs equal layouts, but the {} has strides {} and the output {}",
             from.name, from.strides, output.strides);
    }
}

void checkWritable(const ArrayLayout& layout, std::string_view consequence = {}) {
    if (overlapsItself(layout)) {
        fail(invalid, "the {}'s strides {} put several of its {} elements in one place{}", layout.name,
             layout.strides, layout.shape, consequence);
    }
}

void setArithmetic(Problem& problem, const Settings& settings) {
    const bool isWide =
        isDouble(problem.input.type) || isDouble(problem.kernel.type) || isDouble(problem.output.type);
    problem.type = isWide ? Type::ComplexFloat64 : Type::ComplexFloat32;
    problem.isReal = !isComplex(problem.input.type) && !isComplex(problem.kernel.type);

    const double largest = isWide ? 1e307 : 1e38;
    for (const auto& [value, name] :
         {std::pair(settings.scale, "scale"), std::pair(settings.constant.real(), "constant"),
          std::pair(settings.constant.imag(), "constant's imaginary part")}) {
        if (!(std::abs(value) <= largest)) {
            fail(invalid, "the {} is {}; it must be a number of magnitude at most {}", name, value, largest);
        }
    }
    if (settings.constant.imag() != 0 && !isComplex(settings.input.type.value_or(settings.type))) {
        fail(invalid, "the constant has the imaginary part {}, but the input is real",
             settings.constant.imag());
    }
}

void checkSize(const Problem& problem) {
    Shape padded;
    std::int64_t elements = 1;
    for (const Axis& axis : problem.axes) {
        padded.push_back(axis.isConvolved() ? fusion::shortestPaddedLength(problem, axis) : axis.extent);
        elements = cappedProduct(elements, padded.back());
    }
    if (elements > maxElements) {
        fail(ErrorCode::LimitExceeded, "the padded problem has shape {}; it may hold at most {} elements",
             padded, maxElements);
    }
}

/// The convolved axes and the channel axis, counted from the end.
std::vector<int> specialAxes(const Problem& problem) {
    std::vector<int> numbers;
    for (const Axis& axis : problem.axes) {
        if (axis.isConvolved()) {
            numbers.push_back(axis.label - problem.axes.back().label - 1);
        }
    }
    if (const auto row = std::ranges::find(problem.axes, Channel::Row, &Axis::channel);
        row != problem.axes.end()) {
        numbers.push_back(row->label - problem.axes.back().label - 1);
    }
    return numbers;
}

std::string describe(const ArrayLayout& layout) {
    return fmt::format("a {} {} of shape {} and strides {}{}", nameOf(layout.type), layout.name, layout.shape,
                       layout.strides, layout.parts > 1 ? fmt::format(" in {} views", layout.parts) : "");
}

} // namespace

CheckedSpec::CheckedSpec(const ConvolutionSpec& spec) {
    const Settings& settings = detail::Access::state(spec);
    checkShape("input", settings.input.shape);
    checkShape("kernel", settings.kernel.shape);
    const Broadcast broadcast(settings);

    Problem& all = withAllLags;
    all = {.axes = broadcast.axes(),
           .correlates = settings.correlates,
           .scale = settings.scale,
           .inPlace = settings.inPlace};
    applied = placeArray(all, fusion::inputArray, "input", settings.input, settings.type, broadcast);
    prepared = placeArray(all, fusion::kernelArray, "kernel", settings.kernel, settings.type, broadcast);
    broadcastBatches(all.axes, settings);

    all.mix = checkedMix(settings, all.axes);
    all.kernel.isMatrix = settings.matrix.has_value();
    all.input.constant = settings.constant;
    prepared.unread = settings.kernel.isSeparate ? all.mix.absent : std::vector<int>();
    for (Axis& axis : all.axes) {
        if (axis.isConvolved()) {
            setParities(axis, all.mix, settings, broadcast);
        }
    }
    setGeometry(all.axes, settings, broadcast);

    const Type outputType = checkedOutputType(settings, applied.type, prepared.type);
    if (settings.preparesInput) {
        exchangeOperands(all);
        std::swap(applied, prepared);
    }

    for (const Axis& axis : all.axes) {
        if (axis.channel != Channel::Column) {
            outputShape.push_back(axis.output.count);
        }
    }
    Settings::Array result = settings.output;
    result.shape = outputShape;
    if (settings.inPlace && !result.strides && applied.shape.size() <= outputShape.size()) {
        result.strides = withRank(applied, outputShape.size()).strides;
    }
    output = placeArray(all, fusion::outputArray, "output", result, outputType, broadcast);
    if (settings.inPlace) {
        checkInPlace(applied, output);
    }
    checkWritable(output);
    if (applied.parts + output.parts > mostViews) {
        fail(ErrorCode::LimitExceeded,
             "apply would take {} views of the {} and {} of the output; it takes at most {} in all",
             applied.parts, applied.name, output.parts, mostViews);
    }

    if (Axis& first = all.axes.front(); !first.isConvolved() && first.channel == Channel::None) {
        first.perItem = 1;
        batch = first.extent;
    }
    if (settings.method) {
        all.method = checkedEnum(*settings.method, Method::Direct, "method");
    }
    callerWorkspace = settings.callerWorkspace;
    setArithmetic(all, settings);
    fusion::numberKernels(all);
    problem = fusion::withOwnLags(all);
    checkSize(problem);
}

Shape CheckedSpec::spectrumShape() const {
    Shape shape;
    bool halves = problem.isReal;
    for (const Axis& axis : std::views::reverse(problem.axes)) {
        if (axis.isConvolved() && axis.grid == 0) {
            fail(invalid,
                 "a spectrum needs a fixed grid, but axis {0} is not circular; set transformLength({0}, {1}) "
                 "or longer",
                 axis.label,
                 std::max(fusion::shortestPaddedLength(problem, axis), axis.input.support.size()));
        }
        const bool isOwn = problem.kernel.isMatrix
                               ? axis.channel != Channel::Column || problem.mix.form == Matrix::Full
                               : axis.channel != Channel::Row;
        if (axis.isConvolved()) {
            shape.insert(shape.begin(), std::exchange(halves, false) ? axis.grid / 2 + 1 : axis.grid);
        } else if (isOwn) {
            shape.insert(shape.begin(), axis.kernel.count);
        }
    }

    // The axes that the operand lacks stay only from the first convolved one on.
    const std::int64_t leading = std::ranges::find_if(problem.axes, &Axis::isConvolved)->label;
    shape.erase(shape.begin(),
                shape.begin() + std::min(leading, std::ssize(shape) - std::ssize(prepared.shape)));
    return shape;
}

void CheckedSpec::fitTo(const CheckedSpec& owner) {
    const auto refuse = [](const std::string& cause) {
        fail(invalid, "the prepared kernel does not fit the spec: {}", cause);
    };
    const Problem& given = owner.problem;
    if (describe(prepared) != describe(owner.prepared)) {
        refuse(fmt::format("it is {}, and the spec has {}", describe(owner.prepared), describe(prepared)));
    }
    if (problem.mix != given.mix || problem.kernel != given.kernel) {
        refuse("it has another form of matrix, other absent entries or another constant");
    }
    if (specialAxes(problem) != specialAxes(given)) {
        refuse(fmt::format("its convolved axes and any channel axis are {}, and the spec's are {}",
                           specialAxes(given), specialAxes(problem)));
    }
    if (problem.type != given.type || (given.isReal && !problem.isReal)) {
        const auto typeOf = [](const Problem& of) { return nameOf(of.isReal ? realOf(of.type) : of.type); };
        refuse(fmt::format("it is for {} arithmetic, and the spec needs {}", typeOf(given), typeOf(problem)));
    }
    problem = fusion::withLagsOf(withAllLags, given);
    checkSize(problem);
}

CheckedSpec CheckedSpec::adjoint() const {
    const auto anyInput = [&](auto predicate) {
        return std::ranges::any_of(problem.axes, predicate, &Axis::input);
    };
    if (anyInput([](const Line& line) { return line.boundary == Boundary::Constant; })) {
        fail(invalid, "a plan with a non-zero constant boundary is not linear, so it has no adjoint");
    }
    if (problem.input.isMatrix && (problem.mix.form != Matrix::Full || !problem.mix.absent.empty())) {
        fail(invalid, "with prepareInput, a triangle or a matrix with absent entries has no adjoint");
    }
    if (anyInput([](const Line& line) { return line.oddSide != 0; })) {
        fail(invalid, "with prepareInput, a kernel of non-negative lags has no adjoint");
    }
    checkWritable(applied, ", so an adjoint cannot write it");

    CheckedSpec transposed = *this;
    std::swap(transposed.applied, transposed.output);
    std::swap(transposed.applied.name, transposed.output.name);
    transposed.problem = fusion::adjointOf(problem);
    transposed.batch = transposed.problem.axes.front().perItem > 0 ? batch : std::nullopt;
    return transposed;
}

} // namespace gpuconv
