#include "signal/tool.hpp"
#include "support/fail.hpp"

#include <gpuconv/signal/transforms.hpp>

#include <numbers>

namespace gpuconv::signal {

namespace {

/// The Hilbert transform of period `n` is a circular convolution. This is its tap at `lag`, for a lag between
/// -n and n. With x = pi lag / n, it is 2 cot(x) / n at the odd lags of an even period; and in an odd period
/// cot(x / 2) / n at odd lags, and -tan(x / 2) / n at even ones.
Expr tapAt(const Expr& lag, const Expr& n, Type real) {
    // The lag of the same tap that is nearest to 0 keeps the angle small, and so accurate.
    const Expr near = select(2 * lag > n, lag - n, select(2 * lag < -n, lag + n, lag));
    const Expr isOdd = abs(near) % 2 == 1;
    const Expr hasEvenPeriod = n % 2 == 0;
    const Expr period = cast(n, real);
    const Expr angle =
        cast(near, real) / period * select(hasEvenPeriod, std::numbers::pi, std::numbers::pi / 2);
    const Expr ofOdd = cos(angle) / sin(angle) * select(hasEvenPeriod, 2.0, 1.0);
    const Expr ofEven = select(hasEvenPeriod, 0.0, -sin(angle) / cos(angle));
    return select(abs(lag) < n, select(isOdd, ofOdd, ofEven) / period, 0.0);
}

/// The real part of the analytic signal is the input itself, so only the imaginary part is computed. That is
/// a real convolution, which needs only real transforms. Its sizes are the input's length and the period.
class Hilbert final : public Tool {
public:
    Hilbert(const Lines& signals, std::optional<std::int64_t> length)
        : Tool(signals), length_(length),
          analytic_(signals.with(complexOf(signals.type()),
                                 checkedLength("length", length.value_or(signals.length)))) {
        output = ToolArray::of(analytic_);
    }

    std::shared_ptr<const Tool> forSignals(const Lines& other,
                                           std::optional<std::int64_t> /*newLength*/) const override {
        return std::make_shared<Hilbert>(other, length_);
    }

    Shape sizes() const override { return {lines.length, analytic_.length}; }
    Shape variableBounds() const override { return {lines.length, length_ ? 0 : lines.length}; }

    Shape classBounds(const DeviceLimits& /*limits*/) const override {
        const bool isOwn = deservesOwnPlan(analytic_.length);
        return {isOwn && lines.length == analytic_.length ? 0 : transformClassOf(lines, lines.length),
                isOwn ? 0 : transformClassOf(lines, analytic_.length)};
    }

    void describeEngine(runtime::CacheKey& key) const override { key.add(std::string_view("hilbert")); }

    void plan(Engine& engine) const override {
        const Lines samples = lines.upTo(engine.bounds[0], "length");
        const Lines analytic = analytic_.upTo(engine.bounds[1], "period");
        analytic.isVariable() ? planWithTaps(engine, samples, analytic) : planFilter(engine, samples);
    }

    void run(Call& call) const override {
        ApplyOptions options;
        options.array("input", call.inputs[0]);
        if (call.engine.bounds[0] > 0) {
            options.parameter("length", static_cast<double>(lines.length));
        }
        if (!call.between) {
            call.run(0, std::move(options), {}, std::array<ConstView, 1>{call.output});
            return;
        }
        const auto period = static_cast<double>(analytic_.length);
        const std::array<ConstView, 1> taps{call.between->as(arithmeticOf(lines.type()))};
        call.run(0, ApplyOptions().parameter("period", period), {}, taps);
        call.run(1, options.parameter("period", period).array("output", call.output), {}, {}, taps);
    }

private:
    /// At a fixed period, it turns each bin by a quarter.
    void planFilter(Engine& engine, const Lines& samples) const {
        const auto sample = [&](const Sample& s) { return samples.gather(s, "input", s.index(-1)); };
        const auto quarterTurn = [](const Bin& bin) {
            return select(bin.isDc() || bin.isNyquist(-1), 0, complex(imag(bin.value()), -real(bin.value())));
        };
        engine.add(Recipe(ConvolutionSpec(realOf(lines.type()), analytic_.shape())
                              .axes({-1})
                              .mode(Mode::Circular)
                              .generateInput()
                              .inputType(arithmeticOf(lines.type()))
                              .inputStrides(samples.strides())
                              .onLoad(sample)
                              .onSpectrum(quarterTurn)
                              .onStore([&](const Sample& s) { return complex(sample(s), s.value()); })
                              .outputType(analytic_.type())
                              .outputStrides(analytic_.strides())));
    }

    /// Any period up to a bound takes the same linear convolution, whose taps each call computes.
    static void planWithTaps(Engine& engine, const Lines& samples, const Lines& analytic) {
        const Type type = arithmeticOf(samples.type());
        const std::int64_t lags = 2 * analytic.length - 1;
        engine.add(Recipe(FftSpec(type, {lags, 1})
                              .axes({-1})
                              .generateInput()
                              .onLoad([&](const Sample& s) {
                                  return tapAt(s.index(0) - (analytic.length - 1), analytic.lengthIn(s),
                                               type);
                              })
                              .onSpectrum([](const Bin& bin) { return real(bin.value()); })
                              .outputType(type)));

        const auto sample = [&](const Sample& s) {
            return samples.gather(s, "input", s.index(-1), s.index(-1) < analytic.lengthIn(s));
        };
        engine.add(Recipe(ConvolutionSpec(type, analytic.shape(), {lags})
                              .mode(Mode::Same)
                              .method(Method::Fft)
                              .generateInput()
                              .inputStrides(analytic.strides())
                              .onLoad(sample)
                              .onStore([&](const Sample& s) {
                                  analytic.scatter(s, "output", s.index(-1), complex(sample(s), s.value()));
                              })
                              .outputStrides(analytic.strides())
                              .discardOutput()));
        engine.betweenBytes = lags * sizeOf(type);
        engine.spectrumBytes = engine.parts.back().spectrumBytes();
    }

    std::optional<std::int64_t> length_;
    Lines analytic_;
};

} // namespace

Plan hilbert(const Device& device, Type type, const Shape& shape, const HilbertOptions& options) {
    const Lines lines(type, shape, options.axis);
    if (isComplex(type)) {
        fail(ErrorCode::InvalidArgument, "the signals are {}, but only a real one has an analytic signal",
             nameOf(type));
    }
    return planOf(device, std::make_shared<Hilbert>(lines, options.length), options.planning);
}

} // namespace gpuconv::signal
