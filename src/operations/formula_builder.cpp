#include "operations/formula_builder.hpp"

#include "support/element_type.hpp"
#include "support/fail.hpp"

namespace gpuconv {

using fusion::Node;

Expr FormulaBuilder::of(fusion::ComplexFormula parts) const {
    return exprOf({std::move(parts), precision_});
}

Expr FormulaBuilder::zero() const {
    return of({fusion::make({.kind = precision_})});
}

Expr FormulaBuilder::leaf(Node::Op op, bool isComplex) const {
    const auto component = [&](int number) {
        return fusion::make({.op = op, .kind = precision_, .integer = -1, .component = number});
    };
    return of({component(0), isComplex ? component(1) : nullptr});
}

Expr FormulaBuilder::coordinate(const Strides& steps, std::int64_t origin) const {
    fusion::Bounds bounds;
    for (std::size_t a = 0; a < shape.size(); ++a) {
        const double reach = static_cast<double>(steps[a]) * static_cast<double>(shape[a] - 1);
        (reach < 0 ? bounds.low : bounds.high) += reach;
    }
    return of({fusion::coordinate(steps, bounds)}) + origin;
}

Expr FormulaBuilder::indexAlong(int axis) const {
    Strides steps(shape.size());
    steps[axis] = shape[axis] > 1 ? 1 : 0;
    return coordinate(steps);
}

Expr FormulaBuilder::readAt(const fusion::Memory& memory, const Expr& offset, const Expr& when) const {
    const auto component = [&](int number) {
        return fusion::read(memory, stateOf(offset).parts.re, number, stateOf(when).parts.re);
    };
    return of({component(0), isComplex(memory.type) ? component(1) : nullptr});
}

fusion::Write FormulaBuilder::writeOf(const fusion::Memory& memory, const Expr& offset, const Expr& value,
                                      const Expr& when) const {
    const Expr number =
        stateOf(value).isLiteral && stateOf(value).parts.re->isReal()
            ? converted(value,
                        fusion::kindOf(memory.type) == Node::Kind::Double ? Node::Kind::Double : precision(),
                        "")
            : storable(value, memory.type);
    if (stateOf(conj(number)).parts.im && !isComplex(memory.type)) {
        fail(invalid, "a complex value cannot be stored to an array of {}; use real, abs or norm",
             nameOf(memory.type));
    }
    return {memory, stateOf(offset).parts.re, stateOf(number).parts, stateOf(when && true).parts.re};
}

Expr FormulaBuilder::number(int number, std::int64_t highest) const {
    return of({fusion::integerParameter(number, Type::Int64, std::max<std::int64_t>(highest, 1))});
}

Expr FormulaBuilder::countOf(const fusion::Extent& extent) const {
    if (!extent.number) {
        return of({fusion::integerFormula(extent.bound)});
    }
    const Expr count = number(*extent.number, extent.highest);
    const Expr given = (extent.factor == 1 ? count : count * extent.factor) + extent.extra;
    const Expr wanted =
        (extent.divisor == 1 ? given : quotient(given + (extent.divisor - 1), extent.divisor)) *
        extent.perCount;
    return extent.wantedAt(extent.highest) > extent.bound ? min(wanted, extent.bound) : wanted;
}

Expr FormulaBuilder::offsetIn(const VariableLayout& layout, std::span<const Expr> shifts) const {
    const std::size_t missing = shape.size() - layout.shape.size();
    Strides fixed = withRank(layout, shape.size()).strides;
    if (!layout.needsAddressing() && shifts.empty()) {
        return coordinate(fixed, layout.origin());
    }

    const auto ragged =
        std::ranges::find(layout.axes, fusion::itemLengthNumber,
                          [](const VariableLayout::Axis& axis) { return axis.extent.number; });
    Expr offset =
        layout.originNumber != 0 ? number(layout.originNumber, layout.origin()) : Expr(layout.origin());
    for (std::size_t own = 0; own < layout.shape.size(); ++own) {
        const VariableLayout::Axis axis = layout.axes.empty() ? VariableLayout::Axis() : layout.axes[own];
        const std::size_t a = missing + own;
        const std::int64_t planned = fixed[a];
        const Expr index = indexAlong(static_cast<int>(a));
        Expr stride = planned;
        if (layout.isPacked && own == 0) {
            const fusion::Extent& length = ragged->extent;
            const Expr start = number(fusion::itemStartNumber, layout.shape.front() * length.highest);
            offset = offset + (start + index * length.extra) *
                                  (layout.elements() / layout.shape.front() / length.bound);
            fixed[a] = 0;
        } else if (axis.strideNumber != 0 || (layout.isPacked && &layout.axes[own] < &*ragged)) {
            stride = layout.isPacked ? countOf(ragged->extent) * (planned / ragged->extent.bound)
                                     : number(axis.strideNumber, std::abs(planned)) * (planned < 0 ? -1 : 1);
            offset = offset + index * stride;
            fixed[a] = 0;
        }
        if (axis.skipNumber != 0) {
            offset = offset - number(axis.skipNumber, axis.extent.bound) * stride;
        }
        if (!shifts.empty()) {
            offset = offset + shifts[a] * stride;
        }
    }
    return offset + coordinate(fixed);
}

std::shared_ptr<const fusion::Function> addressingOf(const VariableLayout& layout, std::size_t rank) {
    if (!layout.needsAddressing()) {
        return nullptr;
    }
    const FormulaBuilder builder(Type::Float32, withRank(layout, rank).shape);
    Expr exists = true;
    for (std::size_t own = 0; own < layout.axes.size(); ++own) {
        if (const auto& [extent, strideNumber, skipNumber] = layout.axes[own]; skipNumber != 0) {
            const Expr element = builder.indexAlong(static_cast<int>(rank - layout.axes.size() + own)) -
                                 builder.number(skipNumber, extent.bound);
            exists = exists && element > -1 && element < builder.countOf(extent);
        }
    }
    return std::make_shared<const fusion::Function>(
        fusion::Function{stateOf(builder.offsetIn(layout)).parts, stateOf(exists).parts.re});
}

Expr moduloOf(const Expr& a, const Expr& divisor) {
    return scalarOperation(Node::Op::Modulo, Node::Kind::Integer, {a, divisor});
}

} // namespace gpuconv
