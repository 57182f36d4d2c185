#include "operations/trigonometric.hpp"

#include "operations/trigonometric_line.hpp"

#include <utility>

namespace gpuconv {
namespace {

using fusion::Formula;
using fusion::Function;
using fusion::Line;
using fusion::Node;
using fusion::Problem;

Basis inverseOf(Basis basis) {
    switch (basis) {
        case Basis::Cosine2: return Basis::Cosine3;
        case Basis::Cosine3: return Basis::Cosine2;
        case Basis::Sine2: return Basis::Sine3;
        case Basis::Sine3: return Basis::Sine2;
        default: return basis;
    }
}

/// An array that a part, which is the transform along one axis, reads or writes. If it is the job's input or
/// output, `function` is the job's function there, if any.
struct End {
    std::optional<fusion::Memory> memory;
    Strides strides;
    std::int64_t origin = 0;
    std::shared_ptr<const Function> function;
    bool isSliced = false;                      ///< It holds only the current slice of the batch.
    std::shared_ptr<const Function> addressing; ///< If set, it takes the place of `strides` and `origin`.
};

End endOf(const ArrayLayout& layout, fusion::BufferRole role, const fusion::Operand& operand) {
    return {operand.hasMemory ? std::optional(fusion::Memory{{role}, layout.type, layout.spanBytes()})
                              : std::nullopt,
            layout.strides,
            layout.origin(),
            operand.function,
            false,
            operand.addressing};
}

/// Builds the load or the store function of a part, which reads or writes an array's elements at any indices
/// along the part's axis. Along the other axes it keeps the indices of the element that it runs on.
class Elements {
public:
    /// `shape` is that of the elements that the function runs on, and `count` is the array's extent along
    /// `axis`.
    Elements(const fusion::Job& job, const Shape& shape, int axis, std::int64_t count, const End& end)
        : builder_(job.problem.type, shape), axis_(axis), count_(count), end_(end) {}

    const FormulaBuilder& builder() const { return builder_; }
    const std::vector<fusion::Write>& writes() const { return writes_; }

    /// Reads an element, and applies the job's function to it. It is 0 outside the array.
    Expr get(const Expr& index) {
        const Expr exists = isInside(index);
        const Expr stored = end_.memory ? builder_.readAt(*end_.memory, offsetAt(index), exists) : Expr(0.0);
        const Expr value = converted(stored, builder_.precision(), "");
        return end_.function ? select(exists, exprOf({mapped(index, value).value, builder_.precision()}), 0.0)
                             : value;
    }

    /// Applies the job's function to a value, and writes the result. It does nothing outside the array.
    void put(const Expr& index, const Expr& value) {
        const Function result = end_.function ? mapped(index, value) : Function{stateOf(value).parts};
        if (end_.memory) {
            writes_.push_back({*end_.memory, stateOf(offsetAt(index)).parts.re, result.value,
                               both(result.condition, isInside(index))});
        }
    }

    std::shared_ptr<const Function> finish(const Expr& value) const {
        return std::make_shared<const Function>(Function{.value = stateOf(value).parts, .writes = writes_});
    }

private:
    Expr isInside(const Expr& index) const { return index > -1 && index < count_; }

    static Formula both(const Formula& first, const Expr& second) {
        return stateOf(exprOf({{first}}) && second).parts.re;
    }

    Expr coordinateAt(Strides steps, const Expr& index) const {
        const std::int64_t step = std::exchange(steps[axis_], 0);
        return builder_.coordinate(steps) + index * step;
    }

    Expr offsetAt(const Expr& index) const {
        ExprState offset = stateOf(coordinateAt(end_.strides, index) + end_.origin);
        if (end_.addressing) {
            offset.parts = end_.addressing
                               ->rewritten([&](const Node& node) {
                                   return node.op == Node::Op::Coordinate
                                              ? stateOf(coordinateAt(node.steps, index)).parts.re
                                              : nullptr;
                               })
                               .value;
        }
        if (end_.isSliced) {
            offset.parts.re = fusion::offsetInSlice(offset.parts.re, builder_.shape[0], end_.strides[0]);
        }
        return exprOf(offset);
    }

    /// The job's function, rewritten for the element at `index`, whose value is `value`. Its writes join
    /// those of the part. It reads and writes nothing if the index is outside the array.
    Function mapped(const Expr& index, const Expr& value) {
        const Expr exists = isInside(index);
        const Function moved = end_.function->rewritten([&](const Node& node) -> Formula {
            switch (node.op) {
                case Node::Op::Value:
                    return stateOf(node.component == 0 ? real(value) : imag(value)).parts.re;
                case Node::Op::Coordinate: return stateOf(coordinateAt(node.steps, index)).parts.re;
                case Node::Op::Read:
                    return fusion::read(node.memory, node.operands[0], node.component,
                                        both(node.operands[1], exists));
                default: return nullptr;
            }
        });
        for (fusion::Write write : moved.writes) {
            write.condition = both(write.condition, exists);
            writes_.push_back(std::move(write));
        }
        return moved;
    }

    FormulaBuilder builder_;
    std::vector<fusion::Write> writes_;
    int axis_;
    std::int64_t count_;
    const End& end_;
};

/// Adds the parts to a job, one axis at a time. It tracks the data's shape, which goes from the input's to
/// the output's.
class Parts {
public:
    Parts(fusion::Job& job, Shape input) : job_(job), shape_(std::move(input)) {}

    void add(int a, const TrigonometricLine& line, const End& from, const End& to) {
        Problem part = outline(a, line, from, to);
        const fusion::Axis& axis = part.axes[a];
        const std::int64_t results = job_.problem.axes[a].output.count;

        Elements source(job_, with(a, axis.input.count), a, shape_[a], from);
        part.input.function = source.finish(
            line.load(source.builder().indexAlong(a), [&](const Expr& index) { return source.get(index); }));

        Elements sink(job_, with(a, axis.output.count), a, results, to);
        line.store(sink.builder().indexAlong(a), sink.builder().leaf(Node::Op::Value, !line.isInverse),
                   [&](const Expr& index, const Expr& value) { sink.put(index, value); });
        part.output.function = sink.finish(0);

        shape_[a] = results;
        job_.parts.push_back(std::move(part));
    }

private:
    Shape with(int axis, std::int64_t extent) const {
        Shape shape = shape_;
        shape[axis] = extent;
        return shape;
    }

    /// The problem of the part along axis `a`, without its functions. Its input and output have no memory,
    /// since the functions do the reading and writing, but their strides tell the planner which elements are
    /// neighbours.
    Problem outline(int a, const TrigonometricLine& line, const End& from, const End& to) const {
        const Problem& whole = job_.problem;
        const Type samples = line.isReal ? realOf(whole.type) : whole.type;
        Problem part{.input = {.type = samples, .hasMemory = false},
                     .output = {.type = samples, .hasMemory = false},
                     .type = whole.type,
                     .isReal = line.isReal,
                     .inPlace = whole.inPlace,
                     .kind = line.isInverse ? Problem::Kind::Inverse : Problem::Kind::Forward};
        for (int each = 0; each < std::ssize(shape_); ++each) {
            part.axes.push_back({.input = Line::plain(shape_[each], from.strides[each]),
                                 .output = Line::plain(shape_[each], to.strides[each]),
                                 .label = each,
                                 .extent = whole.axes[each].extent.withBound(shape_[each])});
        }
        const std::int64_t bins = line.isReal ? line.grid / 2 + 1 : line.grid;
        part.axes[a] = {.input = Line::plain(line.isInverse ? bins : line.samples, from.strides[a]),
                        .output = Line::plain(line.isInverse ? line.samples : bins, to.strides[a]),
                        .kind = fusion::Axis::Kind::Convolved,
                        .label = a,
                        .grid = line.grid};
        return part;
    }

    fusion::Job& job_;
    Shape shape_;
};

/// The array that holds the data between two parts. It is the output, if that can hold their values and
/// nothing needs its old contents, and otherwise a new temporary.
End roomBetween(fusion::Job& job, const ArrayLayout& input, const ArrayLayout& output) {
    const Problem& problem = job.problem;
    Shape shape = input.shape;
    std::ranges::transform(shape, output.shape, shape.begin(), std::ranges::max);
    const std::shared_ptr<const Function>& function = problem.output.function;
    if (problem.output.hasMemory && !problem.inPlace && output.type == realOf(problem.type) &&
        output.shape == shape && !(function && function->keepsOutput())) {
        return endOf(output, fusion::BufferRole::Output, {.addressing = problem.output.addressing});
    }
    const ArrayLayout dense = checkedLayout("workspace", realOf(problem.type), shape, std::nullopt);
    const bool isSliced = job.workspaceLimit && problem.axes.front().extent.countsItems();
    const fusion::Argument place{
        fusion::BufferRole::Workspace,
        job.temporaries.add(dense.spanBytes(), isSliced ? dense.strides[0] * sizeOf(dense.type) : 0)};
    return {.memory = fusion::Memory{place, dense.type, dense.spanBytes()},
            .strides = dense.strides,
            .isSliced = isSliced};
}

} // namespace

std::int64_t roundTripGain(Basis basis, std::int64_t length) {
    return 2 * (length + (basis == Basis::Cosine1 ? -1 : basis == Basis::Sine1 ? 1 : 0));
}

void setHarmonics(Tracer& tracer, const Bases& bases) {
    for (const auto& [axis, basis] : bases) {
        const bool isOdd = basis == Basis::Cosine3 || basis == Basis::Cosine4 || basis == Basis::Sine3 ||
                           basis == Basis::Sine4;
        const bool startsAtZero = basis <= Basis::Cosine2;
        tracer.harmonics[axis] = {startsAtZero ? 0 : 1, isOdd ? 2 : 1};
        tracer.lengths[axis] = roundTripGain(basis, tracer.lengths[axis]) * (isOdd ? 2 : 1);
    }
}

void splitIntoFourierParts(fusion::Job& job, const Bases& bases, bool isOrthonormal, const ArrayLayout& input,
                           const ArrayLayout& output) {
    job.takeTotalsApart();
    const Problem& problem = job.problem;
    End from = endOf(input, fusion::BufferRole::Input, problem.input);
    const End last = endOf(output, fusion::BufferRole::Output, problem.output);

    // In place, a transform may write only where it has read. So if a single part's input and output lie
    // differently in memory, the input is first copied to a temporary.
    const bool liesAlike = input.strides == output.strides && input.shape == output.shape &&
                           sizeOf(input.type) == sizeOf(output.type);
    const bool copies = bases.size() == 1 && problem.inPlace && !liesAlike;
    const End room = bases.size() > 1 || copies ? roomBetween(job, input, output) : End();
    if (copies) {
        Elements source(job, input.shape, 0, input.shape[0], from);
        const Expr index = source.builder().indexAlong(0);
        Elements sink(job, input.shape, 0, input.shape[0], room);
        sink.put(index, source.get(index));
        Function copy = *sink.finish(0);
        std::ranges::copy(source.writes(), std::back_inserter(copy.writes));
        job.preceding.push_back(fusion::pointwiseProblem(input.shape, problem.type, copy));
        for (std::size_t a = 0; a < input.shape.size(); ++a) {
            job.preceding.back().axes[a].extent = problem.axes[a].extent.withBound(input.shape[a]);
        }
        from = room;
    }

    Parts parts(job, input.shape);
    for (const auto& [axis, basis] : bases) {
        const Basis forward = problem.kind == Problem::Kind::Inverse ? inverseOf(basis) : basis;
        const bool isLast = axis == bases.rbegin()->first;
        parts.add(axis, lineOf(forward, problem.axes[axis].grid, isOrthonormal), from, isLast ? last : room);
        from = room;
    }
    job.parts.back().scale = problem.scale;
    job.parts.back().callScales = problem.callScales;
}

} // namespace gpuconv
