#include "fusion/codegen/evaluation.hpp"

#include "fusion/codegen/handover.hpp"
#include "fusion/codegen/memory/element.hpp"
#include "fusion/codegen/partial_results.hpp"
#include "ir/functions.hpp"
#include "ir/reals.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>
#include <unordered_map>

namespace gpuconv::fusion {
namespace {

/// Multiplies `a` by `b`, such that 0 times an infinity or a NaN is NaN. The builder and some drivers fold a
/// product with the constant 0 to 0, but in a user's formula the other factor may not be finite.
ir::Value product(ir::Value a, ir::Value b) {
    if (!isReal(a.type()) || (!a.is(0) && !b.is(0))) {
        return a * b;
    }
    return select(isFinite(a.is(0) ? b : a), a * b, realConstant(*a.builder, NAN, a.type()));
}

using Op = Node::Op;
using Kind = Node::Kind;

ir::Scalar realScalar(const Node& node) {
    return node.kind == Kind::Double ? ir::Scalar::Float64 : ir::Scalar::Float32;
}

/// Divides an integer by a positive constant, and rounds down even if the integer is negative.
ir::Value quotientOf(ir::Value a, std::int64_t divisor) {
    // Adding a multiple of the divisor makes the dividend non-negative, if the sum stays within its type.
    // NVIDIA's Vulkan compiler gives a wrong quotient of a quotient if a 32-bit one is widened for that.
    const double room = a.type() == ir::Scalar::Int32 ? 0x1p29 : 0x1p52;
    if (const ir::Range range = a.builder->range(a);
        range.low < 0 && range.low > -room && range.high < room && static_cast<double>(divisor) < room) {
        const std::int64_t lift = static_cast<std::int64_t>(-range.low) / divisor + 1;
        return (a + lift * divisor) / divisor + -lift;
    }
    const ir::Value isNegative = a < 0;
    const ir::Value quotient = select(isNegative, -a + -1, a) / divisor;
    return select(isNegative, -quotient + -1, quotient);
}

/// Emits the operation of a node that depends only on the values of its operands.
ir::Value computed(const Node& node, const std::vector<ir::Value>& operands) {
    const ir::Value a = operands.front();
    const ir::Value b = operands.back();
    switch (node.op) {
        case Op::Negate: return -a;
        case Op::Add: return a + b;
        case Op::Multiply: return product(a, b);
        case Op::Divide: return a / b;
        case Op::Quotient: return quotientOf(a, node.integer);
        case Op::Remainder: return a - quotientOf(a, node.integer) * node.integer;
        case Op::Modulo: return a % select(b < 1, a.builder->integer(1), b);
        case Op::Clamp: return saturated(a, 0, node.integer);
        case Op::BitAnd: return bitAnd(a, b);
        case Op::BitXor: return bitXor(a, b);
        case Op::Less: return a < b;
        case Op::LessOrEqual: return a <= b;
        case Op::Equal: return equal(a, b);
        case Op::Not: return negation(a);
        case Op::And: return both(a, b);
        case Op::Or: return either(a, b);
        case Op::Select: return select(a, operands[1], b);
        case Op::Convert: return convert(a, realScalar(node));
        case Op::Store: return decoded(encoded(a, node.memory.type), node.memory.type);
        case Op::Absolute: return node.isReal() ? absolute(a) : select(a < 0, -a, a);
        case Op::Floor: return floor(a);
        case Op::SquareRoot: return squareRoot(a);
        case Op::Exponential: return exponential(a);
        case Op::Logarithm: return logarithm(a);
        case Op::Sine: return sine(a);
        case Op::Cosine: return cosine(a);
        case Op::ArcTangent: return arcTangent(a, b);
        case Op::Constant:
        case Op::Value:
        case Op::InputBin:
        case Op::FilterBin:
        case Op::Coordinate:
        case Op::Parameter:
        case Op::Read:
        case Op::Total:
        case Op::Result: break;
    }
    throw std::logic_error("a formula's leaf or read is not computed from operands");
}

/// Takes one of the context's spare sums for a running write, adds `term` to it, and gives the sum so far.
std::vector<ir::Value> runningSum(PassContext& context, std::vector<ir::Value> term) {
    Accumulator& sum = context.spareSums.at(context.spareSums.size() - 1);
    sum.add({term.front(), term.size() > 1 ? term.back() : context.constant(0).im});
    term.back() = sum.read().im;
    term.front() = sum.read().re;
    context.spareSums.pop_back();
    return term;
}

/// The IR values of a function's nodes at one element. A node must be added after its operands. Each computed
/// value is `settled`, so that no compiler reorders the formula's arithmetic.
class NodeValues {
public:
    NodeValues(PassContext& context, const Evaluation::Leaves& leaves, const Location& location,
               ir::Value exists)
        : context_(context), leaves_(leaves), location_(location), exists_(exists) {}

    void add(const Node& node) {
        if (const std::optional<ir::Value> entry =
                context_.tabulation.find(node, context_.kernel, *location_.coord, location_.k)) {
            known_[&node] = *entry;
            return;
        }
        if (node.op == Op::Total || node.op == Op::Result) {
            known_[&node] = context_.totals.at(&node);
            return;
        }
        std::vector<ir::Value> operands(node.operands.size());
        std::ranges::transform(node.operands, operands.begin(),
                               [&](const Formula& operand) { return operandOf(node, operand); });
        known_[&node] = operands.empty()      ? leaf(node)
                        : node.op == Op::Read ? load(node, operands[0], operands[1])
                                              : settled(computed(node, operands));
    }

    ir::Value of(const Formula& formula) const { return known_.at(formula.get()); }

    std::vector<ir::Value> of(const ComplexFormula& pair) const {
        return pair.im ? std::vector{of(pair.re), of(pair.im)} : std::vector{of(pair.re)};
    }

private:
    /// The value of one operand of `node`. The builder does not tell the constant -0 from 0, but a quotient
    /// and an angle depend on that sign, so for those a -0 is built from its bits.
    ir::Value operandOf(const Node& node, const Formula& operand) const {
        const bool losesSign = operand->isConstant() && operand->real == 0 && std::signbit(operand->real);
        const bool needsSign = node.op == Op::Divide || node.op == Op::ArcTangent;
        return losesSign && needsSign ? minusZero(context_.builder, realScalar(*operand)) : of(operand);
    }

    ir::Value leaf(const Node& node) const {
        ir::Builder& builder = context_.builder;
        if (node.isOfChannel()) {
            const fft::Complex value = leaves_(node.op, static_cast<int>(node.integer));
            return node.component == 0 ? value.re : value.im;
        }
        if (node.op == Op::Coordinate) {
            const std::vector<Steps>& all = context_.pass.coordinates;
            return location_.coordinates()[std::ranges::find(all, node.steps) - all.begin()];
        }
        if (node.op == Op::Parameter) {
            return context_.kernel.parameter(node);
        }
        return node.isReal()              ? realConstant(builder, node.real, realScalar(node))
               : node.kind == Kind::Truth ? builder.boolean(node.integer != 0)
                                          : builder.integer(node.integer);
    }

    /// The value of a `Read` node. The real and the imaginary part of an element share one load.
    ir::Value load(const Node& node, ir::Value offset, ir::Value condition) {
        if (context_.received != nullptr && node.memory.argument.role == BufferRole::Input) {
            return context_.received->take(context_, location_.k,
                                           static_cast<int>(node.integer) - 1)[node.component];
        }
        const int buffer = context_.bufferAt(node.memory.argument);
        std::vector<ir::Value>& scalars = loaded_[{buffer, offset.id, condition.id}];
        if (scalars.empty()) {
            scalars =
                loadElement(context_.builder, buffer, node.memory.type, offset, both(exists_, condition));
        }
        return decoded(scalars[node.component], node.memory.type);
    }

    PassContext& context_;
    const Evaluation::Leaves& leaves_;
    const Location& location_;
    ir::Value exists_;
    std::unordered_map<const Node*, ir::Value> known_;
    std::map<std::array<int, 3>, std::vector<ir::Value>> loaded_;
};

} // namespace

Evaluation::Evaluation(PassContext& context, const Function& function, const Leaves& leaves,
                       const Location& location, ir::Value exists)
    : context_(&context), coord_(*location.coord), k_(location.k) {
    NodeValues values(context, leaves, location, exists);
    function.forEachNode([&](const Node& node) { values.add(node); });

    parts_ = values.of(function.value);
    condition_ = both(exists, values.of(function.condition));
    for (const Write& write : function.writes) {
        const std::vector<ir::Value> value = values.of(write.value);
        stores_.push_back({&write, values.of(write.offset),
                           write.isRunning ? runningSum(context, value) : value,
                           both(exists, values.of(write.condition))});
    }
}

fft::Complex Evaluation::value() const {
    return {convert(parts_[0], context_->scalar()),
            parts_.size() > 1 ? convert(parts_[1], context_->scalar()) : context_->constant(0).im};
}

void Evaluation::write(ir::Value happens) const {
    for (const auto& [write, offset, parts, condition] : stores_) {
        if (write->reduction) {
            context_->partialResults->add(*write->reduction, coord_, k_, offset, parts,
                                          both(happens, condition));
        } else {
            storeElement(context_->builder, context_->bufferAt(write->memory.argument), write->memory.type,
                         offset, parts, both(happens, condition));
        }
    }
}

} // namespace gpuconv::fusion
