#include <gpuconv/signal/transforms.hpp>

#include "signal/device_memory.hpp"
#include "signal/plan_state.hpp"
#include "support/fail.hpp"

#include <gpuconv/convolution.hpp>
#include <gpuconv/fft.hpp>

namespace gpuconv::signal {
namespace {

/// The highest ratio of lengths that is resampled by one convolution, which runs both transforms at the
/// greater length. Above it, that costs more than the second launch of two separate transforms.
constexpr std::int64_t highestFilteredRatio = 4;

/// Fourier resampling, which keeps the band of frequencies that both lengths have. If the shorter length is
/// even, its Nyquist bin stands for a positive and a negative frequency: upsampling splits the bin between
/// them, and downsampling adds the two.
struct Resampling {
    std::int64_t shorter() const { return std::min(from.length, to.length); }
    std::int64_t longer() const { return std::max(from.length, to.length); }

    /// The gain of each of the two frequencies at the edge of the band.
    double edgeGain() const { return to.length > from.length ? 0.5 : 1; }

    /// Resamples by a whole ratio with one circular low-pass filter at the greater length. Upsampling puts
    /// zeros between the samples as it loads them, and downsampling drops samples as it stores them.
    PlanState asFilter(const Device& device) const {
        const std::int64_t up = longer() / from.length;
        const std::int64_t down = longer() / to.length;
        const Lines grid = to.with(to.type(), longer());
        const auto filter = shared(Convolution(
            device, ConvolutionSpec(grid.type(), grid.shape())
                        .axes({-1})
                        .mode(Mode::Circular)
                        .scale(static_cast<double>(up))
                        .generateInput()
                        .inputType(arithmeticOf(from.type()))
                        .inputStrides(grid.strides())
                        .onLoad([&](const Sample& s) {
                            return s.gather(from.array("input"), inLine(s, quotient(s.index(-1), up)),
                                            s.index(-1) % up == 0);
                        })
                        .onSpectrum([&](const Bin& bin) {
                            const Expr twice = 2 * abs(bin.harmonic(-1));
                            return bin.value() * select(twice < shorter(), 1.0,
                                                        select(twice == shorter(), edgeGain(), 0.0));
                        })
                        .onStore([&](const Sample& s) {
                            s.scatter(to.array("output"), inLine(s, quotient(s.index(-1), down)), s.value(),
                                      s.index(-1) % down == 0);
                        })
                        .outputStrides(grid.strides())
                        .discardOutput()));
        return {device,
                from.signals,
                to.signals,
                {filter->info()},
                [filter](const auto& inputs, const View& output, ApplyOptions call) {
                    filter->apply({}, std::vector<View>(),
                                  call.array("input", inputs[0]).array("output", output));
                }};
    }

    /// Resamples with a forward transform at the old length and an inverse one at the new. Only the bins of
    /// the common band go through memory between them. `window` is empty, or holds a gain for each frequency
    /// of the input.
    PlanState asTwoTransforms(const Device& device, const std::vector<double>& window) const {
        const bool isReal = !isComplex(to.type());
        const std::int64_t half = shorter() / 2;
        const Lines band = to.with(complexOf(to.type()), isReal ? half + 1 : 2 * half + 1);
        const auto binsOf = [&](const Lines& lines) {
            return lines.with(band.type(), isReal ? lines.length / 2 + 1 : lines.length);
        };
        const auto placeOf = [&](const Bin& bin) { return isReal ? bin.index(-1) : bin.harmonic(-1) + half; };

        const Array gains("gains", realOf(to.type()), {binsOf(from).length});
        const auto keep = [&](const Bin& bin) {
            const Expr value = window.empty() ? bin.value() : bin.value() * bin.read(gains);
            bin.scatter(band.array("band"), inLine(bin, placeOf(bin)), value);
        };
        const auto take = [&](const Bin& bin) {
            const auto at = [&](const Expr& place, const Expr& condition) {
                return bin.gather(band.array("band"), inLine(bin, place), condition);
            };
            const Expr isEdge = 2 * abs(bin.harmonic(-1)) == shorter();
            const Expr value = at(isReal ? placeOf(bin) : select(isEdge, 0, placeOf(bin)), true);
            if (to.length >= from.length) {
                return value * select(isEdge, edgeGain(), 1.0);
            }
            return value + (isReal ? select(isEdge, value, 0) : at(2 * half, isEdge));
        };

        const auto forward = shared(Fft(device, FftSpec(to.type(), from.shape())
                                                    .axes({-1})
                                                    .inputType(from.type())
                                                    .inputStrides(from.strides())
                                                    .onSpectrum(keep)
                                                    .outputStrides(binsOf(from).strides())
                                                    .discardOutput()));
        const auto inverse = shared(Fft(device, FftSpec(to.type(), to.shape())
                                                    .inverse()
                                                    .axes({-1})
                                                    .scale(1 / static_cast<double>(from.length))
                                                    .generateInput()
                                                    .inputStrides(binsOf(to).strides())
                                                    .onSpectrum(take)
                                                    .outputStrides(to.strides())));

        // A real signal must stay real, so a frequency and its negative both get the mean of their two gains.
        const Buffer table =
            tableOf(device, realOf(to.type()), window.empty() ? 0 : binsOf(from).length, [&](std::int64_t k) {
                return isReal ? (window[k] + window[(from.length - k) % from.length]) / 2 : window[k];
            });
        const auto run = [=, kept = View(Buffer(device, band.type(), band.signals.size()))](
                             const auto& inputs, const View& output, ApplyOptions call) {
            call.array("band", kept);
            forward->apply(inputs, {}, table.size() > 0 ? ApplyOptions(call).array("gains", table) : call);
            inverse->apply({}, std::vector{output}, call);
        };
        return {device, from.signals, to.signals, {forward->info(), inverse->info()}, run};
    }

    Lines from;
    Lines to;
};

} // namespace

Plan resample(const Device& device, Type type, const Shape& shape, std::int64_t length,
              const ResampleOptions& options) {
    const Lines from(type, shape, options.axis);
    const Resampling resampling{from, from.with(from.valueType(), checkedLength("new length", length))};
    if (!options.window.empty() && std::ssize(options.window) != from.length) {
        fail(ErrorCode::InvalidArgument, "the window has {} gains, but the signals have {} frequencies",
             options.window.size(), from.length);
    }
    const bool isFilter = options.window.empty() && resampling.longer() % resampling.shorter() == 0 &&
                          resampling.longer() / resampling.shorter() <= highestFilteredRatio;
    return (isFilter ? resampling.asFilter(device) : resampling.asTwoTransforms(device, options.window))
        .finish();
}

} // namespace gpuconv::signal
