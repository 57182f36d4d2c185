#include "job_rows.hpp"

#include "split_step.hpp"

#include <gpuconv/gpuconv.hpp>

namespace gpuconv::cost_fit {
namespace {

/// A causal layer with a kernel as long as its input for each channel.
ConvolutionSpec longLayer(std::int64_t batch, std::int64_t length) {
    return ConvolutionSpec(Type::BFloat16, {batch, 768, length}, {768, length}).axes({2}).mode(Mode::Causal);
}

/// A layer's input correlated with the gradient of its output, and summed over the batch on axis 1.
ConvolutionSpec kernelGradient(const Shape& shape, const std::vector<int>& axes, std::int64_t grid,
                               std::int64_t taps) {
    ConvolutionSpec spec(Type::BFloat16, shape);
    for (const int axis : axes) {
        spec.mode(axis, Mode::Causal).transformLength(axis, grid);
        if (taps < shape[axis]) {
            spec.window(axis, -taps / 2, taps);
        }
    }
    const Array cotangent("cotangent", Type::BFloat16, shape);
    spec.axes(axes).channelAxis(0).sumSpectra({1}).outputType(Type::BFloat16);
    spec.onLoad([=](const Sample& s) { return std::vector{s.value(), s.read(cotangent)}; });
    return spec.onSpectrum([](const Bin& b) { return std::vector{conj(b.channel(0)) * b.channel(1)}; });
}

} // namespace

std::vector<JobRow> jobRows() {
    return {
        {101, longLayer(64, 4096)},
        {102, longLayer(4, 65536)},
        {103,
         ConvolutionSpec(Type::BFloat16, {128, 384, 56, 56}, {384, 31, 31}).axes({2, 3}).mode(Mode::Same)},
        {104, kernelGradient({1, 64, 768, 4096}, {3}, 8192, 4096)},
        {105, kernelGradient({1, 4, 768, 65536}, {3}, 131072, 65536)},
        {106, kernelGradient({1, 128, 384, 56, 56}, {3, 4}, 72, 31)},
        {107, bench::splitStep(8, 4096)},
        {108, ConvolutionSpec(Type::Float32, {256, 1 << 20}, {385}).mode(Mode::Causal)},
        {109, ConvolutionSpec(Type::Float32, {128, 512, 512}, {65, 65, 65}).mode(Mode::Same)}};
}

} // namespace gpuconv::cost_fit
