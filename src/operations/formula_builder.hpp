#pragma once

#include "operations/expr_state.hpp"

namespace gpuconv {

/// Makes the expressions that have no public constructor: the leaves of a function, its coordinates, and its
/// reads and writes. Users' operations, cosine transforms and distributed plans all build on these.
class GPUCONV_HIDDEN FormulaBuilder {
public:
    /// The function runs on each element of an array of this shape, in a plan that computes in `type`.
    FormulaBuilder(Type type, Shape ofElements)
        : shape(std::move(ofElements)), precision_(fusion::kindOf(type)) {}

    fusion::Node::Kind precision() const { return precision_; }

    Expr of(fusion::Pair parts) const;
    Expr zero() const;

    /// What the engine gives the function: the element's value, or one factor of a bin.
    Expr leaf(fusion::Node::Op op, bool isComplex) const;

    /// The sum of `origin` and of each of the element's indices times its step.
    Expr coordinate(const Strides& steps, std::int64_t origin = 0) const;
    Expr indexAlong(int axis) const;

    /// An element of memory, in the kind of its type. It is 0 where the condition is false.
    Expr readAt(const fusion::Memory& memory, const Expr& offset, const Expr& when = true) const;

    /// Throws `InvalidArgument` for a complex value and an array of reals.
    fusion::Write writeOf(const fusion::Memory& memory, const Expr& offset, const Expr& value,
                          const Expr& when = true) const;

    Shape shape;

private:
    fusion::Node::Kind precision_;
};

} // namespace gpuconv
