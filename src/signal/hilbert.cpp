#include <gpuconv/signal/transforms.hpp>

#include "signal/plan_state.hpp"
#include "support/fail.hpp"

#include <gpuconv/convolution.hpp>

namespace gpuconv::signal {

/// The real part of the analytic signal is the input itself, so only the imaginary part is computed. That is
/// a real convolution, which needs only real transforms.
Plan hilbert(const Device& device, Type type, const Shape& shape, const HilbertOptions& options) {
    const Lines lines(type, shape, options.axis);
    if (isComplex(type)) {
        fail(ErrorCode::InvalidArgument, "the signals are {}, but only a real one has an analytic signal",
             nameOf(type));
    }
    const Lines analytic =
        lines.with(complexOf(type), checkedLength("length", options.length.value_or(lines.length)));
    const auto sample = [&](const Sample& s) {
        return s.gather(lines.array("input"), inLine(s, s.index(-1)));
    };
    const auto quarterTurn = [](const Bin& bin) {
        return select(bin.isDc() || bin.isNyquist(-1), 0, complex(imag(bin.value()), -real(bin.value())));
    };

    const auto filter = shared(
        Convolution(device, ConvolutionSpec(realOf(type), analytic.shape())
                                .axes({-1})
                                .mode(Mode::Circular)
                                .generateInput()
                                .inputType(arithmeticOf(type))
                                .inputStrides(lines.strides())
                                .onLoad(sample)
                                .onSpectrum(quarterTurn)
                                .onStore([&](const Sample& s) { return complex(sample(s), s.value()); })
                                .outputType(analytic.type())
                                .outputStrides(analytic.strides())));
    const auto run = [filter](const auto& inputs, const View& output, ApplyOptions call) {
        filter->apply({}, std::vector{output}, call.array("input", inputs[0]));
    };
    return PlanState{device, lines.signals, analytic.signals, {filter->info()}, run}.finish();
}

} // namespace gpuconv::signal
