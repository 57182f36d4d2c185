#pragma once

#include "fusion/problem/formula.hpp"
#include "support/access.hpp"
#include "support/hidden.hpp"

#include <gpuconv/expr.hpp>

namespace gpuconv {

struct GPUCONV_HIDDEN Expr::State {
    using Kind = fusion::Node::Kind;

    fusion::Pair parts;

    /// The plan's real kind. An expression of literals alone has none.
    std::optional<Kind> precision;

    /// A constant in double, or an integer one, that takes the precision of the other operand.
    bool isLiteral = false;

    Kind kind() const { return parts.re->kind; }
};

using ExprState = StateOf<Expr>;

inline bool holdsComplex(const Expr& a) {
    return stateOf(a).parts.im != nullptr;
}

inline Expr exprOf(ExprState state) {
    return detail::Access::make<Expr>(std::make_shared<const ExprState>(std::move(state)));
}

/// A number as one of a real kind. `use` is for the message if it is a truth value. A literal that a float
/// cannot hold is refused.
Expr converted(const Expr& a, fusion::Node::Kind kind, std::string_view use);

/// An integer that may have wrapped is made fit for an array of this type: saturated, or a real. Any other
/// value stays as it is.
Expr storable(const Expr& a, Type type);

/// Refuses a literal whose rounding to `kind` would spoil a product or a quotient.
void requirePreciseFactors(const Expr& a, const Expr& b, fusion::Node::Kind kind);

/// The same, but an integer or a literal becomes a real of the plan's precision, and any other keeps its own.
Expr asReal(const Expr& a, std::string_view use);

/// Both as reals of one kind.
std::pair<Expr, Expr> asReals(const Expr& a, const Expr& b, std::string_view use);

/// Of operands that are not complex, and of one kind.
Expr scalarOperation(fusion::Node::Op op, fusion::Node::Kind kind, std::initializer_list<Expr> operands);

void requireNotComplex(const Expr& a, std::string_view use);

} // namespace gpuconv
