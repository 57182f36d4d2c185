#include "support/elementwise.hpp"

#include "support/catch.hpp"
#include "support/test_device.hpp"

#include <gpuconv/gpuconv.hpp>

#include <fmt/format.h>

namespace gpuconv::test {
namespace {

std::string textOf(Exact value) {
    return value.imag() == 0 ? fmt::format("{:.20}", value.real())
                             : fmt::format("{:.20}{:+.20}i", value.real(), value.imag());
}

/// The first few faults, a line each.
std::string faultsOf(const Elementwise& formula, const Column& a, const Column& b, const Column& results) {
    std::string faults;
    for (std::int64_t i = 0; i < a.size() && faults.size() < 500; ++i) {
        const Exact exact = formula.expected(a[i], b[i]);
        const Exact actual = results[i];
        const bool isEqual = isSame(actual.real(), storedAs(formula.type, exact.real())) &&
                             isSame(actual.imag(), storedAs(formula.type, exact.imag()));
        const bool isNear = formula.tolerance && std::isfinite(std::abs(exact)) &&
                            std::abs(actual - exact) <= formula.tolerance(a[i], b[i], exact);
        if (!isEqual && !isNear) {
            faults += fmt::format("a = {}, b = {}: {}, not {}\n", textOf(a[i]), textOf(b[i]), textOf(actual),
                                  textOf(exact));
        }
    }
    return faults;
}

} // namespace

void checkElementwise(Type precision, Column a, Column b, const std::vector<Elementwise>& formulas) {
    const Shape shape{a.size()};
    const auto spec = ConvolutionSpec(precision, shape, {1})
                          .inputStrides({0})
                          .discardOutput()
                          .onStore([&](const Sample& s) {
                              const Expr first = s.read(Array("a", a.type(), shape));
                              const Expr second = s.read(Array("b", b.type(), shape));
                              for (const Elementwise& formula : formulas) {
                                  s.write(Array("result " + formula.name, formula.type, shape),
                                          formula.build(first, second));
                              }
                          });

    ApplyOptions options;
    options.array("a", a.view()).array("b", b.view());
    std::vector<Column> results;
    results.reserve(formulas.size());
    for (const Elementwise& formula : formulas) {
        options.array("result " + formula.name, results.emplace_back(formula.type, a.size()).view());
    }
    Column one(precision, std::vector{1.0L});
    Convolution(testDevice(), spec).setKernel(one.view()).apply({one.view()}, {}, options);

    for (std::size_t f = 0; f < formulas.size(); ++f) {
        const std::string faults = faultsOf(formulas[f], a, b, results[f]);
        INFO(fmt::format("{} of {} in a plan of {}:\n{}", formulas[f].name, nameOf(a.type()),
                         nameOf(precision), faults));
        CHECK(faults.empty());
    }
}

} // namespace gpuconv::test
