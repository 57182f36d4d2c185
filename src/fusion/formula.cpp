#include "fusion/formula.hpp"

#include "support/element_type.hpp"
#include "support/fail.hpp"
#include "support/integers.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <unordered_map>
#include <unordered_set>

namespace gpuconv::fusion {
namespace {

using Op = Node::Op;
using Kind = Node::Kind;

double numberOf(const Formula& constant) {
    return constant->isReal() ? constant->real : static_cast<double>(constant->integer);
}

std::optional<double> foldedReal(Op op, double a, double b) {
    switch (op) {
        case Op::Negate: return -a;
        case Op::Add: return a + b;
        case Op::Multiply: return a * b;
        case Op::Divide: return a / b;
        case Op::Less: return a < b;
        case Op::LessOrEqual: return a <= b;
        case Op::Equal: return a == b;
        case Op::Convert: return a;
        case Op::Absolute: return std::abs(a);
        case Op::Floor: return std::floor(a);
        case Op::SquareRoot: return std::sqrt(a);
        case Op::Exponential: return std::exp(a);
        case Op::Logarithm: return std::log(a);
        case Op::Sine: return std::sin(a);
        case Op::Cosine: return std::cos(a);
        case Op::ArcTangent: return std::atan2(a, b);
        default: return std::nullopt;
    }
}

/// It wraps, as the device does.
std::optional<std::int64_t> foldedInteger(const Node& node, std::int64_t a, std::int64_t b) {
    const auto x = static_cast<std::uint64_t>(a);
    const auto y = static_cast<std::uint64_t>(b);
    switch (node.op) {
        case Op::Negate: return 0 - x;
        case Op::Add: return x + y;
        case Op::Multiply: return x * y;
        case Op::Quotient: return a / node.integer - (a % node.integer < 0 ? 1 : 0);
        case Op::Less: return a < b;
        case Op::LessOrEqual: return a <= b;
        case Op::Equal: return a == b;
        case Op::Not: return a == 0;
        case Op::And: return x & y;
        case Op::Or: return x | y;
        case Op::Absolute: return a < 0 ? 0 - x : x;
        default: return std::nullopt;
    }
}

std::optional<Node> folded(const Node& node) {
    const Formula& a = node.operands.front();
    const Formula& b = node.operands.back();
    if (!a->isReal() && !node.isReal()) {
        const std::optional<std::int64_t> value = foldedInteger(node, a->integer, b->integer);
        return value ? std::optional(Node{.kind = node.kind, .integer = *value}) : std::nullopt;
    }
    const std::optional<double> value = foldedReal(node.op, numberOf(a), numberOf(b));
    if (!value) {
        return std::nullopt;
    }
    return node.isReal() ? Node{.kind = node.kind, .real = *value} : Node{.kind = node.kind, .integer = *value != 0 ? 1 : 0};
}

template <class AnyFunction, class Visit>
void forEachRoot(AnyFunction& function, const Visit& visit) {
    const auto visitAll = [&](auto&... roots) { ((roots ? visit(roots) : void()), ...); };
    visitAll(function.value.re, function.value.im, function.condition);
    for (auto& write : function.writes) {
        visitAll(write.offset, write.value.re, write.value.im, write.condition);
    }
}

} // namespace

Formula make(Node node) {
    if (node.op == Op::Select && node.operands[0]->isConstant()) {
        return node.operands[node.operands[0]->integer != 0 ? 1 : 2];
    }
    if (!node.operands.empty() && std::ranges::all_of(node.operands, &Node::isConstant)) {
        node = folded(node).value_or(node);
    }
    node.depth = 0;
    for (const Formula& operand : node.operands) {
        node.depth = std::max(node.depth, operand->depth + 1);
    }

    // Visiting a graph and freeing it both recurse.
    if (constexpr int deepest = 1000; node.depth > deepest) {
        fail(ErrorCode::LimitExceeded, "the formula is too large: it may nest at most {} operations", deepest);
    }
    return std::make_shared<const Node>(std::move(node));
}

Formula integerFormula(std::int64_t value) {
    return make({.integer = value});
}

Formula truthFormula(bool value) {
    return make({.kind = Kind::Truth, .integer = value ? 1 : 0});
}

Formula coordinate(Steps steps) {
    const bool isZero = std::ranges::count(steps, 0) == std::ssize(steps);
    return isZero ? integerFormula(0) : make({.op = Op::Coordinate, .steps = std::move(steps)});
}

Formula coordinateAt(Steps steps, int label, std::int64_t index) {
    const Formula fixed = integerFormula(steps[label] * index);
    steps[label] = 0;
    return make({Op::Add, Kind::Integer, {coordinate(std::move(steps)), fixed}});
}

Kind kindOf(Type type) {
    return isInteger(type) ? Kind::Integer : isDouble(type) ? Kind::Double : Kind::Float;
}

Formula read(const Memory& memory, Formula offset, int lane, Formula condition) {
    return make({.op = Op::Read, .kind = kindOf(memory.type), .operands = {std::move(offset), std::move(condition)}, .lane = lane, .memory = memory});
}

void Function::forEachNode(const std::function<void(const Node&)>& visit) const {
    std::unordered_set<const Node*> seen;
    const std::function<void(const Formula&)> descend = [&](const Formula& formula) {
        if (seen.insert(formula.get()).second) {
            std::ranges::for_each(formula->operands, std::cref(descend));
            visit(*formula);
        }
    };
    forEachRoot(*this, descend);
}

Function Function::rewritten(const std::function<Formula(const Node&)>& replace) const {
    std::unordered_map<const Node*, Formula> replaced;
    forEachNode([&](const Node& node) {
        Node copy = node;
        for (Formula& operand : copy.operands) {
            operand = replaced.at(operand.get());
        }
        const Formula other = node.operands.empty() ? replace(node) : nullptr;
        replaced[&node] = other ? other : make(std::move(copy));
    });

    Function result = *this;
    forEachRoot(result, [&](Formula& root) { root = replaced.at(root.get()); });
    return result;
}

bool Function::has(Op op) const {
    bool found = false;
    forEachNode([&](const Node& node) { found = found || node.op == op; });
    return found;
}

bool Function::reads(Slot slot) const {
    bool found = false;
    forEachNode([&](const Node& node) { found = found || (node.op == Op::Read && node.memory.argument.slot == slot); });
    return found;
}

int Function::size() const {
    int size = 0;
    forEachNode([&](const Node& node) { size += node.operands.empty() ? 0 : node.op >= Op::Exponential ? 24 : 1; });
    return size;
}

} // namespace gpuconv::fusion
