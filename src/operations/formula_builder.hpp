#pragma once

#include "operations/expr_state.hpp"
#include "operations/variable_layout.hpp"

namespace gpuconv {

/// Makes the expressions that have no public constructor: the leaves of a function, its coordinates, and its
/// reads and writes. Users' operations, cosine transforms and distributed plans all build on these.
class GPUCONV_HIDDEN FormulaBuilder {
public:
    /// Builds for a function that runs on each element of an array of shape `ofElements`, in a plan that
    /// computes in `type`.
    FormulaBuilder(Type type, Shape ofElements)
        : shape(std::move(ofElements)), precision_(fusion::kindOf(type)) {}

    fusion::Node::Kind precision() const { return precision_; }

    /// Wraps formulas as an expression that knows the plan's precision.
    Expr of(fusion::ComplexFormula parts) const;

    Expr zero() const;

    /// A value that the engine gives the function, in the element's own channel. `op` says which: the
    /// element's value, or one of the two factors of a bin.
    Expr leaf(fusion::Node::Op op, bool isComplex) const;

    /// The sum of `origin` and of each of the element's indices times its step.
    Expr coordinate(const Strides& steps, std::int64_t origin = 0) const;
    Expr indexAlong(int axis) const;

    /// One of the call's numbers, which is from 0 to `highest`.
    Expr number(int number, std::int64_t highest) const;

    /// The positions that an extent has in the call.
    Expr countOf(const fusion::Extent& extent) const;

    /// The offset of the element in an array that broadcasts to `shape`. `shifts`, if there are any, are
    /// added to its indices.
    Expr offsetIn(const VariableLayout& layout, std::span<const Expr> shifts = {}) const;

    /// Reads the element at an offset, without converting it to the plan's precision. Where `when` is false,
    /// nothing is read and the result is 0.
    Expr readAt(const fusion::Memory& memory, const Expr& offset, const Expr& when = true) const;

    /// Makes a write of `value` to the element at an offset, which happens where `when` is true. Throws
    /// `InvalidArgument` for a complex value and an array of reals.
    fusion::Write writeOf(const fusion::Memory& memory, const Expr& offset, const Expr& value,
                          const Expr& when = true) const;

    Shape shape;

private:
    fusion::Node::Kind precision_;
};

/// The function that addresses one of a problem's own arrays, or null if its offsets are fixed. `rank` is
/// that of the broadcast shape.
std::shared_ptr<const fusion::Function> addressingOf(const VariableLayout& layout, std::size_t rank);

/// The remainder of two integers that are not negative. Unlike `%`, it takes a divisor that the call gives.
Expr moduloOf(const Expr& a, const Expr& divisor);

} // namespace gpuconv
