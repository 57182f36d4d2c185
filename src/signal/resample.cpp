#include "signal/device_memory.hpp"
#include "signal/tool.hpp"
#include "support/fail.hpp"

#include <gpuconv/signal/transforms.hpp>

#include <algorithm>

namespace gpuconv::signal {

namespace {

/// The highest ratio of lengths that is resampled by one convolution, which runs both transforms at the
/// greater length. Above it, that costs more than the second launch of two separate transforms.
constexpr std::int64_t highestFilteredRatio = 4;

Lines binsOf(const Lines& samples) {
    return samples.with(complexOf(samples.type()),
                        isComplex(samples.type()) ? samples.length : samples.length / 2 + 1);
}

/// Fourier resampling, which keeps the band of frequencies that both lengths have. If the shorter length is
/// even, its Nyquist bin stands for a positive and a negative frequency: upsampling splits the bin between
/// them, and downsampling adds the two. Its sizes are the two lengths, which are both fixed or both variable.
class Resampling final : public Tool {
public:
    /// `window` is empty, or holds a gain for each frequency of the input.
    Resampling(const Lines& signals, std::int64_t length, std::shared_ptr<const std::vector<double>> window)
        : Tool(signals), to_(signals.with(signals.valueType(), checkedLength("new length", length))),
          window_(std::move(window)) {
        if (!window_->empty() && std::ssize(*window_) != lines.length) {
            fail(ErrorCode::InvalidArgument, "the window has {} gains, but the signals have {} frequencies",
                 window_->size(), lines.length);
        }
        output = ToolArray::of(to_);
    }

    std::shared_ptr<const Tool> forSignals(const Lines& other,
                                           std::optional<std::int64_t> newLength) const override {
        return std::make_shared<Resampling>(other, newLength.value_or(to_.length), window_);
    }

    Shape sizes() const override { return {lines.length, to_.length}; }

    Shape classBounds(const DeviceLimits& limits) const override {
        if ((deservesOwnPlan(lines.length) && deservesOwnPlan(to_.length)) || !limits.int64) {
            return {0, 0};
        }
        return {transformClassOf(lines, lines.length), transformClassOf(lines, to_.length)};
    }

    void describeEngine(runtime::CacheKey& key) const override {
        key.add(std::string_view("resample"), window_->empty());
    }

    void plan(Engine& engine) const override {
        const auto [shorter, longer] = std::minmax(lines.length, to_.length);
        if (engine.bounds[0] == 0 && window_->empty() && longer % shorter == 0 &&
            longer / shorter <= highestFilteredRatio) {
            planFilter(engine, shorter, longer);
        } else {
            planTwoTransforms(engine, lines.upTo(engine.bounds[0], "from"), to_.upTo(engine.bounds[1], "to"));
        }
    }

    void describeTables(runtime::CacheKey& key, const Engine& /*engine*/) const override {
        key.add(std::string_view("gains"), *window_);
    }

    /// A real signal must stay real, so a frequency and its negative both get the mean of their two gains.
    Tables tables(const Engine& engine) const override {
        const std::vector<double>& gains = *window_;
        if (gains.empty()) {
            return {};
        }
        const auto gainAt = [&](std::int64_t k) {
            return isComplex(lines.type()) ? gains[k]
                                           : (gains[k] + gains[(lines.length - k) % lines.length]) / 2;
        };
        return {{tableOf(engine.device, realOf(to_.type()), binsOf(lines).length, gainAt).subview(0)}};
    }

    void run(Call& call) const override {
        if (!call.between) {
            call.run(0, ApplyOptions().array("input", call.inputs[0]).array("output", call.output), {}, {});
            return;
        }
        ApplyOptions forward;
        forward.array("band", call.between->as(complexOf(to_.type())));
        ApplyOptions inverse = forward;
        if (call.engine.bounds[0] > 0) {
            for (ApplyOptions* options : {&forward, &inverse}) {
                options->parameter("from", static_cast<double>(lines.length))
                    .parameter("to", static_cast<double>(to_.length));
            }
            forward.length(-1, lines.length).inputStrides(lines.strides());
            inverse.length(-1, to_.length).outputStrides(to_.strides());
        }
        call.run(0, call.tables.empty() ? forward : forward.array("gains", call.tables[0]), call.inputs, {});
        call.run(1, std::move(inverse), {}, std::array<ConstView, 1>{call.output});
    }

private:
    /// Resamples by a whole ratio with one circular low-pass filter at the greater length. Upsampling puts
    /// zeros between the samples as it loads them, and downsampling drops samples as it stores them.
    void planFilter(Engine& engine, std::int64_t shorter, std::int64_t longer) const {
        const std::int64_t up = longer / lines.length;
        const std::int64_t down = longer / to_.length;
        const Lines grid = to_.with(to_.type(), longer);
        engine.add(Recipe(
            ConvolutionSpec(grid.type(), grid.shape())
                .axes({-1})
                .mode(Mode::Circular)
                .scale(static_cast<double>(up))
                .generateInput()
                .inputType(arithmeticOf(lines.type()))
                .inputStrides(grid.strides())
                .onLoad([&](const Sample& s) {
                    return lines.gather(s, "input", quotient(s.index(-1), up), s.index(-1) % up == 0);
                })
                .onSpectrum([&](const Bin& bin) {
                    const Expr twice = 2 * abs(bin.harmonic(-1));
                    return bin.value() *
                           select(twice < shorter, 1.0, select(twice == shorter, up > 1 ? 0.5 : 1, 0.0));
                })
                .onStore([&](const Sample& s) {
                    to_.scatter(s, "output", quotient(s.index(-1), down), s.value(), s.index(-1) % down == 0);
                })
                .outputStrides(grid.strides())
                .discardOutput()));
    }

    /// Resamples with a forward transform at the old length and an inverse one at the new. Only the bins of
    /// the common band go through memory between them, as they lie at the bounds.
    void planTwoTransforms(Engine& engine, const Lines& from, const Lines& to) const {
        const bool isReal = !isComplex(to.type());
        const std::int64_t half = std::min(from.length, to.length) / 2;
        const Lines band = to.with(complexOf(to.type()), isReal ? half + 1 : 2 * half + 1);
        const auto placeOf = [&](const Bin& bin) { return isReal ? bin.index(-1) : bin.harmonic(-1) + half; };
        const auto shorterIn = [&](const Bin& bin) { return min(from.lengthIn(bin), to.lengthIn(bin)); };
        const auto isInBand = [&](const Bin& bin) {
            return from.isVariable() ? 2 * abs(bin.harmonic(-1)) <= shorterIn(bin) : Expr(true);
        };

        const auto keep = [&](const Bin& bin) {
            Expr value = from.isVariable()
                             ? bin.value() / cast(from.lengthIn(bin), arithmeticOf(realOf(from.type())))
                             : bin.value();
            if (!window_->empty()) {
                value =
                    value * bin.gather(Array("gains", realOf(to.type()), {binsOf(from).length}).openEnded(),
                                       {bin.index(-1)});
            }
            band.scatter(bin, "band", placeOf(bin), value, isInBand(bin));
        };
        const auto take = [&](const Bin& bin) {
            // If complex samples are the shorter, their spectrum has the edge only as a negative frequency.
            const Expr edge = quotient(shorterIn(bin), 2);
            const Expr isEdge = 2 * abs(bin.harmonic(-1)) == shorterIn(bin);
            const Expr value =
                band.gather(bin, "band", isReal ? placeOf(bin) : select(isEdge, half - edge, placeOf(bin)),
                            isInBand(bin));
            const Expr adds = isEdge && to.lengthIn(bin) < from.lengthIn(bin);
            return value * select(isEdge && to.lengthIn(bin) > from.lengthIn(bin), 0.5, 1.0) +
                   (isReal ? select(adds, value, 0) : band.gather(bin, "band", half + edge, adds));
        };

        FftSpec forward(to.type(), from.shape());
        forward.axes({-1}).inputType(from.type()).inputStrides(from.strides()).onSpectrum(keep);
        forward.outputStrides(binsOf(from).strides()).discardOutput();
        FftSpec inverse(to.type(), to.shape());
        inverse.inverse().axes({-1}).scale(from.isVariable() ? 1 : 1 / static_cast<double>(from.length));
        inverse.generateInput()
            .inputStrides(binsOf(to).strides())
            .onSpectrum(take)
            .outputStrides(to.strides());
        for (FftSpec* spec : {&forward, &inverse}) {
            engine.add(Recipe(from.isVariable() ? spec->variable(-1) : *spec));
        }
        engine.betweenBytes = ToolArray::of(band).bytes();
    }

    Lines to_;
    std::shared_ptr<const std::vector<double>> window_;
};

} // namespace

Plan resample(const Device& device, Type type, const Shape& shape, std::int64_t length,
              const ResampleOptions& options) {
    const auto window = std::make_shared<const std::vector<double>>(options.window);
    return planOf(device, std::make_shared<Resampling>(Lines(type, shape, options.axis), length, window),
                  options.planning);
}

} // namespace gpuconv::signal
