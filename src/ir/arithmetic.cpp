#include "ir/arithmetic.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace gpuconv::ir {
namespace {

Range rangeOf(Value a) {
    return a.builder->range(a);
}

Value operandOf(Value a, int position) {
    return {a.builder, a.instruction().operands[position]};
}

bool isNegation(Value a) {
    return a.instruction().op == Op::Negate;
}

/// An integer instruction, as wide as its result and operands need.
Value integerOp(Op op, Value a, Value b, Range range) {
    const Scalar type = std::max({integerTypeFor(range), a.type(), b.type()});
    const auto widened = [&](Value x) {
        return x.type() == type || x.isConstant() ? x : x.builder->pure(Op::Cast, type, {x}, rangeOf(x));
    };
    return a.builder->pure(op, type, {widened(a), widened(b)}, range);
}

/// a + b modulo 2^64, so that constants fold as the device would compute them.
std::int64_t wrappedSum(std::int64_t a, std::int64_t b) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}

/// a * b modulo 2^64.
std::int64_t wrappedProduct(std::int64_t a, std::int64_t b) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
}

/// An integer as `variable + constant`.
struct Affine {
    Value variable;
    std::int64_t constant;
};

/// Separates an integer's constant term, which `operator+` keeps in the outermost sum.
Affine split(Value a) {
    if (a.isConstant()) {
        const std::int64_t constant = a.instruction().integer;
        return {a.builder->integer(0), constant};
    }
    if (a.instruction().op == Op::Add && operandOf(a, 1).isConstant()) {
        return {operandOf(a, 0), operandOf(a, 1).instruction().integer};
    }
    return {a, 0};
}

/// The sum of two integers, without moving their constant terms outward.
Value plainSum(Value a, Value b) {
    if (a.is(0) || b.is(0)) {
        return a.is(0) ? b : a;
    }
    return integerOp(Op::Add, a, b, {rangeOf(a).low + rangeOf(b).low, rangeOf(a).high + rangeOf(b).high});
}

Value realSum(Value a, Value b) {
    if (a.is(0) || b.is(0)) {
        return a.is(0) ? b : a;
    }
    if (isNegation(b)) {
        return a.builder->pure(Op::Subtract, a.type(), {a, operandOf(b, 0)});
    }
    if (isNegation(a)) {
        return a.builder->pure(Op::Subtract, a.type(), {b, operandOf(a, 0)});
    }
    return a.builder->pure(Op::Add, a.type(), {a, b});
}

Value integerProduct(Value a, Value b) {
    if (a.isConstant() || b.isConstant()) {
        return a.isConstant() ? b * a.instruction().integer : a * b.instruction().integer;
    }
    const Range x = rangeOf(a);
    const Range y = rangeOf(b);
    const auto [low, high] = std::minmax({x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high});
    return integerOp(Op::Multiply, a, b, {low, high});
}

/// Whether `a` is an integer constant below 2^53 in magnitude, so that a `Range` holds it exactly and other
/// constants can be added to it without overflow.
bool isModestInteger(Value a) {
    return !isReal(a.type()) && a.isConstant() && std::abs(rangeOf(a).low) < 0x1p53;
}

/// Whether a product with `a` needs no multiplication.
bool isTrivialFactor(Value a) {
    return a.is(0) || a.is(1) || a.is(-1);
}

} // namespace

Value operator-(Value a) {
    if (!isReal(a.type())) {
        return a * -1;
    }
    if (a.isConstant()) {
        return a.builder->real(-a.instruction().real, a.type());
    }
    return isNegation(a) ? operandOf(a, 0) : a.builder->pure(Op::Negate, a.type(), {a});
}

Value operator+(Value a, Value b) {
    if (isReal(a.type())) {
        return realSum(a, b);
    }
    const Affine left = split(a);
    const Affine right = split(b);
    const Value variable = plainSum(left.variable, right.variable);
    return plainSum(variable, a.builder->integer(wrappedSum(left.constant, right.constant)));
}

Value operator-(Value a, Value b) {
    return a + -b;
}

Value operator*(Value a, Value b) {
    if (!isReal(a.type())) {
        return integerProduct(a, b);
    }
    if (isTrivialFactor(a)) {
        std::swap(a, b);
    }
    if (isTrivialFactor(b)) {
        return b.is(0) ? b : b.is(1) ? a : -a;
    }
    return a.builder->pure(Op::Multiply, a.type(), {a, b});
}

Value multiplyAdd(Value a, Value b, Value c) {
    if (isTrivialFactor(a) || isTrivialFactor(b) || c.is(0)) {
        return c + a * b;
    }
    return a.builder->pure(Op::MultiplyAdd, a.type(), {a, b, c});
}

Value settled(Value a) {
    if (isNegation(a)) {
        return -settled(operandOf(a, 0));
    }
    const bool mayBeReordered = isReal(a.type()) && kindOf(a.instruction().op) == OpKind::Arithmetic;
    return mayBeReordered ? a.builder->pure(Op::Settled, a.type(), {a}) : a;
}

Value convert(Value a, Scalar type) {
    if (a.type() == type) {
        return a;
    }
    const Instruction& self = a.instruction();
    const double value = isReal(self.type) ? self.real : static_cast<double>(self.integer);
    const bool folds =
        a.isConstant() && (type == Scalar::Float64 || std::abs(value) <= std::numeric_limits<float>::max());
    return folds ? a.builder->real(value, type) : a.builder->pure(Op::Cast, type, {a});
}

Value operator/(Value a, Value b) {
    if (isReal(a.type())) {
        return b.is(1) ? a : a.builder->pure(Op::Divide, a.type(), {a, b});
    }
    return b.isConstant() ? a / b.instruction().integer : integerOp(Op::Divide, a, b, {0, rangeOf(a).high});
}

Value operator%(Value a, Value b) {
    return b.isConstant()
               ? a % b.instruction().integer
               : integerOp(Op::Remainder, a, b, {0, std::min(rangeOf(a).high, rangeOf(b).high - 1)});
}

Value operator+(Value a, std::int64_t b) {
    return a + a.builder->integer(b);
}

Value operator*(Value a, std::int64_t b) {
    const auto [variable, constant] = split(a);
    if (b == 0 || variable.is(0)) {
        return a.builder->integer(wrappedProduct(constant, b));
    }
    if (b == 1) {
        return a;
    }
    const double first = rangeOf(variable).low * static_cast<double>(b);
    const double last = rangeOf(variable).high * static_cast<double>(b);
    const Range range{std::min(first, last), std::max(first, last)};
    return integerOp(Op::Multiply, variable, a.builder->integer(b), range) + wrappedProduct(constant, b);
}

Value operator/(Value a, std::int64_t b) {
    const auto divisor = static_cast<double>(b);
    const Range range{std::floor(std::max(rangeOf(a).low, 0.0) / divisor),
                      std::floor(rangeOf(a).high / divisor)};
    if (b == 1) {
        return a;
    }
    if (a.isConstant()) {
        return a.builder->integer(std::max<std::int64_t>(a.instruction().integer, 0) / b);
    }
    if (range.low == range.high) {
        return a.builder->integer(static_cast<std::int64_t>(range.low));
    }
    const auto [variable, constant] = split(a);
    if (constant != 0 && constant % b == 0 && rangeOf(variable).low >= 0) {
        return variable / b + constant / b;
    }
    return integerOp(Op::Divide, a, a.builder->integer(b), range);
}

Value operator%(Value a, std::int64_t b) {
    if (b == 1) {
        return a.builder->integer(0);
    }
    if (const Value quotient = a / b; quotient.isConstant()) {
        return a - quotient * b;
    }
    const auto [variable, constant] = split(a);
    if (constant != 0 && constant % b == 0 && rangeOf(variable).low >= 0) {
        return variable % b;
    }
    return integerOp(Op::Remainder, a, a.builder->integer(b), {0, static_cast<double>(b - 1)});
}

Value operator<(Value a, Value b) {
    if (isModestInteger(b)) {
        return a < b.instruction().integer;
    }
    if (isModestInteger(a)) {
        return b >= a.instruction().integer + 1;
    }
    return a.builder->pure(Op::Less, Scalar::Bool, {a, b});
}

Value operator<=(Value a, Value b) {
    return isReal(a.type()) ? a.builder->pure(Op::LessOrEqual, Scalar::Bool, {a, b}) : negation(b < a);
}

Value equal(Value a, Value b) {
    if (!isReal(a.type()) && (rangeOf(a).high < rangeOf(b).low || rangeOf(b).high < rangeOf(a).low)) {
        return a.builder->boolean(false);
    }
    return a.isConstant() && b.isConstant() ? a.builder->boolean(a.id == b.id)
                                            : a.builder->pure(Op::Equal, Scalar::Bool, {a, b});
}

Value operator<(Value a, std::int64_t b) {
    const auto bound = static_cast<double>(b);
    if (rangeOf(a).high < bound || rangeOf(a).low >= bound) {
        return a.builder->boolean(rangeOf(a).high < bound);
    }
    const auto [variable, constant] = split(a);
    return a.builder->pure(Op::Less, Scalar::Bool, {variable, a.builder->integer(b - constant)});
}

Value operator>=(Value a, std::int64_t b) {
    if (const Value below = a < b; below.isConstant()) {
        return a.builder->boolean(below.is(0));
    }
    const auto [variable, constant] = split(a);
    return a.builder->pure(Op::Less, Scalar::Bool, {a.builder->integer(b - constant - 1), variable});
}

Value negation(Value a) {
    return select(a, a.builder->boolean(false), a.builder->boolean(true));
}

Value both(Value a, Value b) {
    if (a.isConstant() || b.isConstant()) {
        return a.is(0) || b.is(1) ? a : b;
    }
    return a.builder->pure(Op::And, Scalar::Bool, {a, b});
}

Value either(Value a, Value b) {
    if (a.isConstant() || b.isConstant()) {
        return a.is(1) || b.is(0) ? a : b;
    }
    return a.builder->pure(Op::Or, Scalar::Bool, {a, b});
}

Value select(Value condition, Value ifTrue, Value ifFalse) {
    if (condition.isConstant() || ifTrue.id == ifFalse.id) {
        return condition.is(1) ? ifTrue : ifFalse;
    }
    const Range range{std::min(rangeOf(ifTrue).low, rangeOf(ifFalse).low),
                      std::max(rangeOf(ifTrue).high, rangeOf(ifFalse).high)};
    return condition.builder->pure(Op::Select, std::max(ifTrue.type(), ifFalse.type()),
                                   {condition, ifTrue, ifFalse}, range);
}

} // namespace gpuconv::ir
