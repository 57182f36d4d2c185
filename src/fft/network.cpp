#include "fft/network.hpp"

#include "ir/arithmetic.hpp"

#include <algorithm>
#include <cmath>

namespace gpuconv::fft {
namespace {

/// A value that is still to be multiplied by a constant.
struct Pending {
    Wide factor;
    ir::Value value;
};

ir::Value constantLike(ir::Value model, Wide number) {
    return model.builder->real(number.high(), model.type());
}

/// Ranks the terms of a sum as its pivot, the term whose factor is taken out of the sum. A factor of 1 or -1
/// is best, because it costs nothing later. Otherwise the largest factor loses the least accuracy.
bool isWorsePivot(const Pending& a, const Pending& b) {
    const auto rank = [](const Pending& term) {
        const double factor = term.factor.high();
        return std::tuple(factor == 1, factor == -1, std::abs(factor));
    };
    return rank(a) < rank(b);
}

} // namespace

Network::Term Network::sum(std::vector<Term> terms) {
    std::erase_if(terms, [](const Term& term) { return term.weight == 0; });
    if (terms.size() < 2) {
        return terms.empty() ? Term{} : terms.front();
    }
    nodes_.push_back(std::move(terms));
    return {1, static_cast<int>(nodes_.size()) - 1};
}

Network Network::transposed() const {
    Network reversed(static_cast<int>(outputs_.size()));
    std::vector<std::vector<Term>> users(nodes_.size());
    for (int output = 0; output < std::ssize(outputs_); ++output) {
        users[outputs_[output].node].push_back({outputs_[output].weight, output});
    }
    for (int node = static_cast<int>(nodes_.size()) - 1; node >= inputs_; --node) {
        const Term total = reversed.sum(users[node]);
        for (const Term& term : nodes_[node]) {
            users[term.node].push_back(term.weight * total);
        }
    }
    for (int input = 0; input < inputs_; ++input) {
        reversed.addOutput(reversed.sum(users[input]));
    }
    return reversed;
}

int Network::operations() const {
    int count = 0;
    for (int node = inputs_; node < std::ssize(nodes_); ++node) {
        count += static_cast<int>(nodes_[node].size()) - 1;
    }
    return count;
}

std::vector<ir::Value> Network::evaluate(const std::vector<ir::Value>& inputs) const {
    const ir::Value zero = constantLike(inputs.front(), 0);
    std::vector<Pending> values;
    values.reserve(nodes_.size());
    for (const ir::Value input : inputs) {
        values.push_back({1, input});
    }

    std::vector<Pending> terms;
    for (int node = inputs_; node < std::ssize(nodes_); ++node) {
        terms.clear();
        for (const Term& term : nodes_[node]) {
            if (!values[term.node].value.is(0)) {
                terms.push_back({term.weight * values[term.node].factor, values[term.node].value});
            }
        }

        Pending total{1, zero};
        if (const auto pivot = std::ranges::max_element(terms, isWorsePivot); pivot != terms.end()) {
            total = *pivot;
            terms.erase(pivot);
        }
        for (const Pending& term : terms) {
            total.value =
                multiplyAdd(constantLike(zero, term.factor / total.factor), term.value, total.value);
        }
        values.push_back(total);
    }

    std::vector<ir::Value> outputs;
    outputs.reserve(outputs_.size());
    for (const Term& output : outputs_) {
        const Pending& result = values[output.node];
        outputs.push_back(constantLike(zero, output.weight * result.factor) * result.value);
    }
    return outputs;
}

} // namespace gpuconv::fft
