#pragma once

#include "ir/builder.hpp"
#include "support/wide.hpp"

#include <vector>

namespace gpuconv::fft {

/// A real linear map, as a graph of weighted sums. The adjoint of a butterfly is its graph reversed.
class Network {
public:
    /// A multiple of a node. A weight of 0 is a known zero.
    struct Term {
        Wide weight;
        int node = 0;

        friend Term operator*(Wide factor, const Term& term) { return {factor * term.weight, term.node}; }
    };

    /// The inputs are the nodes from 0 to `inputs` - 1.
    explicit Network(int inputs) : inputs_(inputs), nodes_(inputs) {}

    /// Adds a node for a sum, and gives it as a term. A sum with fewer than two non-zero terms needs no node.
    Term sum(std::vector<Term> terms);
    void addOutput(const Term& term) { outputs_.push_back(term); }

    /// The network of the transposed matrix: its inputs are this one's outputs, and the other way round.
    Network transposed() const;

    /// The number of additions and multiply-adds in one evaluation.
    int operations() const;

    /// Builds the instructions that compute the outputs from `inputs`. A sum of n terms takes only n - 1
    /// multiply-adds, because one term's weight is factored out, and left for the sums that use the result to
    /// absorb: 2x + y is built as x + 0.5y, with a pending factor of 2.
    std::vector<ir::Value> evaluate(const std::vector<ir::Value>& inputs) const;

private:
    int inputs_;
    std::vector<std::vector<Term>> nodes_; ///< The terms of each node's sum. An input has none.
    std::vector<Term> outputs_;
};

} // namespace gpuconv::fft
