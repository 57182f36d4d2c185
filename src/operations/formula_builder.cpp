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

} // namespace gpuconv
