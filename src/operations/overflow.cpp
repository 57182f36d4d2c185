#include "operations/overflow.hpp"

#include "support/fail.hpp"

#include <unordered_map>

namespace gpuconv {
namespace {

using fusion::Formula;
using fusion::integerFormula;
using fusion::make;
using fusion::Node;

Formula binary(Node::Op op, const Formula& a, const Formula& b) {
    return make({op, a->kind, {a, b}});
}

/// Computes an integer formula in reals, and collects the conditions under which the integer is right.
class Estimator {
public:
    explicit Estimator(Node::Kind real) : real_(real) {}

    Formula estimateOf(const Formula& integer) {
        if (!known_.contains(integer.get())) {
            const Formula estimate = integer->mayWrap ? computed(*integer) : converted(integer);
            known_[integer.get()] = estimate;
        }
        return known_[integer.get()];
    }

    /// Adds to `isExact` the condition that an integer is within 2^62 of its estimate. One that has wrapped
    /// is off by a multiple of 2^64, which no rounding of the estimate hides.
    void requireAgreement(const Formula& integer) {
        const Formula difference =
            binary(Node::Op::Add, converted(integer), make({Node::Op::Negate, real_, {estimateOf(integer)}}));
        const Formula distance = make({Node::Op::Absolute, real_, {difference}});
        const Formula agrees = make({Node::Op::Less, Node::Kind::Truth, {distance, constant(0x1p62)}});
        isExact_ = binary(Node::Op::And, isExact_, agrees);
    }

    const Formula& isExact() const { return isExact_; }

private:
    Formula constant(double value) const { return make({.kind = real_, .real = value}); }
    Formula converted(const Formula& integer) const { return make({Node::Op::Convert, real_, {integer}}); }

    /// Repeats an integer's last operation in reals. Sums and products of wrapped operands are still right
    /// modulo 2^64. Quotients and magnitudes are not, so their operands must agree with their estimates.
    Formula computed(const Node& integer) {
        Node real{integer.op, real_, integer.operands};
        for (Formula& operand : real.operands) {
            if (integer.op == Node::Op::Quotient || integer.op == Node::Op::Absolute) {
                requireAgreement(operand);
            }
            operand = operand->kind == Node::Kind::Integer ? estimateOf(operand) : operand;
        }
        if (integer.op != Node::Op::Quotient) {
            return make(std::move(real));
        }
        const Formula divisor = constant(static_cast<double>(integer.integer));
        return make({Node::Op::Floor, real_, {binary(Node::Op::Divide, real.operands.front(), divisor)}});
    }

    Node::Kind real_;
    std::unordered_map<const Node*, Formula> known_;
    Formula isExact_ = fusion::truthFormula(true);
};

/// Computes the remainder of an integer formula from the remainders of its terms and factors, so that nothing
/// wraps.
class Remainders {
public:
    explicit Remainders(std::int64_t divisor) : divisor_(divisor) {}

    Formula of(const Formula& integer) {
        if (!known_.contains(integer.get())) {
            const Formula remainder = integer->mayWrap ? ofParts(*integer) : reduced(integer, divisor_);
            known_[integer.get()] = remainder;
        }
        return known_[integer.get()];
    }

private:
    static Formula reduced(const Formula& integer, std::int64_t divisor) {
        return make({Node::Op::Remainder, Node::Kind::Integer, {integer}, divisor});
    }

    /// The remainder of the product of two remainders. If that product may wrap, `b` is multiplied in one
    /// digit at a time, in a base small enough that nothing does.
    Formula ofProduct(const Formula& a, const Formula& b) const {
        if (const Formula product = binary(Node::Op::Multiply, a, b); !product->mayWrap) {
            return reduced(product, divisor_);
        }
        const std::int64_t base = (std::int64_t{1} << 61) / divisor_;
        const Formula high = ofProduct(a, make({Node::Op::Quotient, Node::Kind::Integer, {b}, base}));
        return reduced(binary(Node::Op::Add, binary(Node::Op::Multiply, high, integerFormula(base)),
                              binary(Node::Op::Multiply, a, reduced(b, base))),
                       divisor_);
    }

    /// The remainder of an integer that may wrap, from the remainders of its operands.
    Formula ofParts(const Node& integer) {
        if (integer.op == Node::Op::Quotient || integer.op == Node::Op::Absolute ||
            divisor_ > std::int64_t{1} << 60) {
            fail(invalid,
                 "the remainder by {} cannot be exact, since its dividend may pass 2^63; bound the integers "
                 "that it is made of, with a cast to a narrower type or with count",
                 divisor_);
        }
        Node copy = integer;
        for (Formula& operand : copy.operands) {
            operand = operand->kind == Node::Kind::Integer ? of(operand) : operand;
        }
        return integer.op == Node::Op::Multiply ? ofProduct(copy.operands[0], copy.operands[1])
                                                : reduced(make(std::move(copy)), divisor_);
    }

    std::int64_t divisor_;
    std::unordered_map<const Node*, Formula> known_;
};

} // namespace

Unwrapped::Unwrapped(Formula wrapping, Node::Kind real) : integer(std::move(wrapping)) {
    Estimator estimator(real);
    estimate = estimator.estimateOf(integer);
    if (integer->mayWrap) {
        estimator.requireAgreement(integer);
    }
    const bool neverFits = integer->bounds.low > 0x1p63 || integer->bounds.high < -0x1p63;
    isExact = neverFits ? fusion::truthFormula(false) : estimator.isExact();
}

Formula Unwrapped::asReal() const {
    const Node::Kind real = estimate->kind;
    return make({Node::Op::Select, real, {isExact, make({Node::Op::Convert, real, {integer}}), estimate}});
}

Formula Unwrapped::saturated() const {
    const auto stored = [](const Formula& value) {
        return make({.op = Node::Op::Store, .operands = {value}, .memory = {.type = Type::Int64}});
    };
    return stored(make({Node::Op::Select, Node::Kind::Integer, {isExact, integer, stored(estimate)}}));
}

Formula remainderOf(const Formula& integer, std::int64_t divisor) {
    return Remainders(divisor).of(integer);
}

} // namespace gpuconv
