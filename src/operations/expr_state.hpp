#pragma once

#include "fusion/problem/formula.hpp"
#include "support/access.hpp"
#include "support/hidden.hpp"

#include <gpuconv/expr.hpp>

namespace gpuconv {

/// What an `Expr` holds: the formulas of its real and imaginary parts, and what decides its precision.
struct GPUCONV_HIDDEN Expr::State {
    using Kind = fusion::Node::Kind;

    fusion::ComplexFormula parts;

    /// The real kind that the plan computes in. An expression of literals alone belongs to no plan, and has
    /// none.
    std::optional<Kind> precision;

    /// Whether it is a constant from the caller's code. A real literal is held in double, and takes the
    /// precision of the operand that it is combined with.
    bool isLiteral = false;

    Kind kind() const { return parts.re->kind; }
};

using ExprState = StateOf<Expr>;

// In this header, `use` names the calling operation, such as "+" or "atan2", for error messages.

inline bool holdsComplex(const Expr& a) {
    return stateOf(a).parts.im != nullptr;
}

inline Expr exprOf(ExprState state) {
    return detail::Access::make<Expr>(std::make_shared<const ExprState>(std::move(state)));
}

/// Converts a number to a real kind, `Float` or `Double`; a complex one stays complex. Throws
/// `InvalidArgument` for a truth value, and for a literal that would become 0 or infinite as a float.
Expr converted(const Expr& a, fusion::Node::Kind kind, std::string_view use);

/// Prepares a value for an array of `type`. An integer that may have wrapped is saturated for an integer
/// type, and becomes a real for any other. All other values stay as they are.
Expr storable(const Expr& a, Type type);

/// Throws `InvalidArgument` if `kind` is `Float` and `a` or `b` is a literal so small that a float would hold
/// only its first digits, which would spoil their product or quotient.
void requirePreciseFactors(const Expr& a, const Expr& b, fusion::Node::Kind kind);

/// Makes a number floating-point. An integer or a literal takes the plan's precision, or double if that is
/// not known. Any other number keeps its own.
Expr asReal(const Expr& a, std::string_view use);

/// Converts two numbers to one real kind. An integer or a literal takes the kind of the other number, or
/// failing that the plan's. Throws `InvalidArgument` for a float and a double.
std::pair<Expr, Expr> asReals(const Expr& a, const Expr& b, std::string_view use);

/// Applies one operation of formulas, whose result is of `kind`. The operands must not be complex, and the
/// caller has already converted them to matching kinds.
Expr scalarOperation(fusion::Node::Op op, fusion::Node::Kind kind, std::initializer_list<Expr> operands);

void requireNotComplex(const Expr& a, std::string_view use);

} // namespace gpuconv
