#pragma once

#include "support/catch.hpp"

#include <gpuconv/convolution.hpp>

#include <algorithm>
#include <vector>

/// For tests that run a plan on a few host values, and compare with values worked out by hand.
namespace gpuconv::test {

using Floats = std::vector<float>;

template <class Result, class Input>
std::vector<Result> resultOf(const Convolution& plan, const std::vector<Input>& input, std::size_t outputs,
                             const ApplyOptions& options = {}) {
    std::vector<Result> output(outputs);
    plan.apply(input, output, options);
    return output;
}

template <class T>
void checkClose(const std::vector<T>& actual, const std::vector<T>& expected, double tolerance = 2e-5) {
    CAPTURE(actual, expected);
    CHECK(std::ranges::equal(actual, expected, [&](T a, T b) { return std::abs(a - b) <= tolerance; }));
}

} // namespace gpuconv::test
