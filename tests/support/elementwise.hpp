#pragma once

#include "support/column.hpp"

#include <gpuconv/expr.hpp>

#include <functional>
#include <string>

namespace gpuconv::test {

/// A formula of two operands, and what it must give.
struct Elementwise {
    std::string name;
    Type type; ///< Of the array that it is written to.
    std::function<Expr(const Expr&, const Expr&)> build;
    std::function<Exact(Exact, Exact)> expected;

    /// The error allowed in a finite result, given the operands and that result. By default there is none.
    std::function<long double(Exact, Exact, Exact)> tolerance = nullptr;
};

/// Evaluates the formulas on each pair `a[i]`, `b[i]` in one plan of this precision, and fails the test for
/// each that is wrong anywhere.
void checkElementwise(Type precision, Column a, Column b, const std::vector<Elementwise>& formulas);

} // namespace gpuconv::test
