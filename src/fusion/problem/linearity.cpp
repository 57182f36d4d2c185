#include "fusion/problem/linearity.hpp"

#include <cmath>
#include <map>

namespace gpuconv::fusion {
namespace {

using Op = Node::Op;

/// How a node changes when the hook's value is multiplied by a real factor: not at all, by that factor, or in
/// some other way.
enum class Degree { Unchanged, Proportional, Other };

/// Finds the `Degree` of formulas, and remembers it for each node.
class Degrees {
public:
    bool isProportional(const Formula& formula) {
        return !formula || (formula->isConstant() && formula->real == 0) ||
               of(formula) == Degree::Proportional;
    }

private:
    Degree of(const Formula& formula) {
        if (!known_.contains(formula.get())) {
            const Degree degree = find(*formula);
            known_[formula.get()] = degree;
        }
        return known_[formula.get()];
    }

    bool isUnchanged(const Formula& formula) { return of(formula) == Degree::Unchanged; }

    Degree find(const Node& node) {
        const std::vector<Formula>& x = node.operands;
        if (node.isOfChannel()) {
            return node.op == Op::Value ? Degree::Proportional : Degree::Other;
        }
        if (std::ranges::all_of(x, [&](const Formula& operand) { return isUnchanged(operand); })) {
            return Degree::Unchanged;
        }
        return followsOperands(node.op, x) ? Degree::Proportional : Degree::Other;
    }

    bool followsOperands(Op op, const std::vector<Formula>& x) {
        switch (op) {
            case Op::Negate: return isProportional(x[0]);
            case Op::Add: return isProportional(x[0]) && isProportional(x[1]);
            case Op::Multiply:
                return (isProportional(x[0]) && isUnchanged(x[1])) ||
                       (isUnchanged(x[0]) && isProportional(x[1]));
            case Op::Select: return isUnchanged(x[0]) && isProportional(x[1]) && isProportional(x[2]);
            default: return false;
        }
    }

    std::map<const Node*, Degree> known_;
};

/// A component of the element's own value, times a constant.
struct Scaled {
    Formula component;
    double factor = 0;
};

/// Takes a formula apart into a component and a factor. The factor is 0 if the formula is not such a product.
Scaled asScaled(const Formula& formula) {
    for (std::size_t side = 0; formula->op == Op::Multiply && side < 2; ++side) {
        const Formula& component = formula->operands[side];
        if (const Formula& other = formula->operands[1 - side];
            component->op == Op::Value && other->isConstant()) {
            return {component, other->real};
        }
    }
    return {};
}

} // namespace

bool needsUnscaledBins(const std::shared_ptr<const Function>& onSpectrum) {
    Degrees degrees;
    return onSpectrum && !(onSpectrum->writes.empty() && degrees.isProportional(onSpectrum->value.re) &&
                           degrees.isProportional(onSpectrum->value.im));
}

void absorbStoreFactor(Problem& problem) {
    const Function* const store = problem.output.function.get();
    if (store == nullptr || !store->value.re || !store->writes.empty() || !store->condition->isConstant()) {
        return;
    }
    const Scaled re = asScaled(store->value.re);
    const Scaled im = store->value.im ? asScaled(store->value.im) : Scaled{nullptr, re.factor};

    // A factor beyond 2^20 or 2^-20 stays at the store: applied earlier, it could take intermediate values
    // out of range.
    if (re.factor == im.factor && std::abs(std::log2(std::abs(re.factor))) <= 20) {
        Function plain = *store;
        plain.value = {re.component, im.component};
        problem.output.function = std::make_shared<const Function>(std::move(plain));
        problem.scale *= re.factor;
    }
}

} // namespace gpuconv::fusion
