#include "operations.hpp"

#include <gpuconv/ops.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace gpuconv::bench {

namespace {

/// So narrow that every bin counts in the check: it leaves 0.29 at Nyquist.
constexpr double sigma = 0.5;
constexpr double gain = 0.75;

} // namespace

void addOperations(const Row& row, ConvolutionSpec& spec) {
    if (row.form == Form::Gated) {
        spec.onStore(ops::multiply(Array(gateName, row.type, spec.outputShape())));
    }
    if (row.operations != Operations::None) {
        const Array window(windowName, row.realType(), {row.grid.back()});
        spec.onLoad(row.operations == Operations::WindowArray ? ops::multiply(window)
                                                              : ops::window(-1, ops::Window::Hann))
            .onSpectrum(ops::gaussian(sigma))
            .onStore(ops::scale(gain));
    }
}

std::vector<double> windowOf(const Row& row) {
    const auto length = static_cast<double>(row.grid.back());
    std::vector<double> window(row.grid.back());
    for (std::size_t i = 0; i < window.size(); ++i) {
        window[i] = std::pow(std::sin(std::numbers::pi * static_cast<double>(i) / length), 2);
    }
    return window;
}

long double responseAt(const Row& row, const Shape& bin) {
    constexpr long double width = std::numbers::pi_v<long double> * sigma;
    long double response = gain;
    for (std::size_t axis = 0; axis < bin.size(); ++axis) {
        const std::int64_t n = row.grid[axis];
        const long double frequency = static_cast<long double>(std::min(bin[axis], n - bin[axis])) / n;
        response *= std::exp(-2 * width * width * frequency * frequency);
    }
    return response;
}

} // namespace gpuconv::bench
