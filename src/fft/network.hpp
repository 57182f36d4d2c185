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

    Term sum(std::vector<Term> terms);
    void addOutput(const Term& term) { outputs_.push_back(term); }

    Network transposed() const;

    /// Additions and multiply-adds in one evaluation.
    int operations() const;

    /// Builds the outputs. A sum of n terms takes n - 1 multiply-adds: the weight of one term is left for the
    /// sums that use the result to absorb.
    std::vector<ir::Value> evaluate(const std::vector<ir::Value>& inputs) const;

private:
    int inputs_;
    std::vector<std::vector<Term>> nodes_;
    std::vector<Term> outputs_;
};

} // namespace gpuconv::fft
