#include <gpuconv/signal/transforms.hpp>

#include "signal/device_memory.hpp"
#include "signal/tool.hpp"
#include "support/fail.hpp"
#include "support/wide.hpp"

#include <gpuconv/convolution.hpp>

#include <cmath>
#include <numbers>

namespace gpuconv::signal {
namespace {

/// The logarithm of a complex number, in extended precision. A chirp multiplies it by the square of an index,
/// and the product needs more digits than a double has.
struct Logarithm {
    Wide ofMagnitude;
    Wide turns; ///< The angle over 2 pi.

    Logarithm operator*(Wide factor) const { return {ofMagnitude * factor, turns * factor}; }
    Logarithm operator-(const Logarithm& other) const {
        return {ofMagnitude - other.ofMagnitude, turns - other.turns};
    }

    /// The complex number that has this logarithm. The low parts of the `Wide`s are so small that their
    /// exponential is taken as 1 + x.
    std::complex<double> point() const {
        const Wide angle = wide::fraction(turns) * wide::halfPi * 4;
        const std::complex<double> rough = std::exp(std::complex(ofMagnitude.high(), angle.high()));
        return rough + rough * std::complex(ofMagnitude.low(), angle.low());
    }
};

Logarithm ofTurns(Wide turns) {
    return {0, turns};
}

Logarithm checkedLogarithm(std::string_view name, std::complex<double> point) {
    if (!std::isnormal(std::abs(point))) {
        fail(ErrorCode::InvalidArgument, "the {} is {}{:+}i; it must be finite, and not 0", name,
             point.real(), point.imag());
    }

    // Start from a rough logarithm in doubles, and refine it: dividing the point by the exponential of the
    // rough one leaves 1 + x for a tiny x, and the logarithm of that is x.
    const double ofMagnitude = std::log(std::abs(point));
    const double turns = std::arg(point) / (2 * std::numbers::pi);
    const WideComplex rest = WideComplex(point.real(), point.imag()) *
                             WideComplex(wide::exponential(-ofMagnitude), 0) * wide::turned(-turns);
    return {rest.re - 1 + ofMagnitude, rest.im / (wide::halfPi * 4) + turns};
}

/// A chirp z-transform by Bluestein's algorithm. The identity n k = (n^2 + k^2 - (k - n)^2) / 2 turns the sum
/// into a convolution with a chirp, between multiplications by the tables "before" and "after". Its sizes are
/// the samples and the points, which are both fixed or both variable.
class ChirpZ final : public Tool {
public:
    /// `hasOwnPoints` says that the number of points was given, and does not follow the signals' length.
    ChirpZ(const Lines& signals, std::int64_t points, bool hasOwnPoints, Logarithm start, Logarithm ratio)
        : Tool(signals), results_(signals.with(complexOf(signals.type()), points)),
          hasOwnPoints_(hasOwnPoints), start_(start), ratio_(ratio) {
        output = ToolArray::of(results_);
        if (const double lost = lostBitsAt(std::max(lines.length, points));
            lost > (isDouble(type()) ? 26 : 12)) {
            fail(ErrorCode::InvalidArgument,
                 "with a ratio of magnitude {}, the chirp spans {:.0f} bits, which is more than half of "
                 "those of "
                 "{}; take fewer samples and points, or a ratio nearer to the unit circle",
                 std::exp(ratio.ofMagnitude.high()), lost, nameOf(type()));
        }
    }

    std::shared_ptr<const Tool> forSignals(const Lines& other,
                                           std::optional<std::int64_t> /*newLength*/) const override {
        if (!hasOwnPoints_ && other.length != lines.length) {
            fail(ErrorCode::InvalidArgument,
                 "a chirp z-transform of a variable length needs the option points");
        }
        auto tool = std::make_shared<ChirpZ>(other, results_.length, hasOwnPoints_, start_, ratio_);
        tool->frequencies = frequencies;
        return tool;
    }

    Shape sizes() const override { return {lines.length, results_.length}; }

    /// Off the unit circle, a longer chirp would lose more digits.
    Shape classBounds(const DeviceLimits& /*limits*/) const override {
        const Shape bounds{transformClassOf(lines, lines.length), transformClassOf(lines, results_.length)};
        const bool staysLevel = lostBitsAt(std::ranges::max(bounds)) < 1 &&
                                std::abs(start_.ofMagnitude.high()) * static_cast<double>(bounds[0]) < 1;
        return staysLevel ? bounds : Shape{0, 0};
    }

    void describeEngine(runtime::CacheKey& key) const override { key.add(std::string_view("chirp")); }

    void plan(Engine& engine) const override {
        const Lines samples = lines.upTo(engine.bounds[0], "length");
        const Lines points = results_.upTo(engine.bounds[1], "points");
        const std::int64_t lags = samples.length + points.length - 1;
        checkTable(engine.device, "chirp", type(), lags);

        const auto before = [&](const Sample& s) {
            const Expr value = samples.isVariable() ? samples.gather(s, "input", s.index(-1)) : s.value();
            return value * s.read(Array("before", type(), {samples.length}));
        };
        ConvolutionSpec spec(type(), samples.shape(), {lags});
        spec.mode(Mode::Valid).inputType(lines.type()).inputStrides(samples.strides()).onLoad(before);
        spec.onStore(
            [&](const Sample& s) { return s.value() * s.read(Array("after", type(), {points.length})); });
        spec.outputType(points.type()).outputStrides(points.strides());
        if (samples.isVariable()) {
            spec.generateInput().discardOutput().onStore(
                [&](const Sample& s) { points.scatter(s, "output", s.index(-1), s.value()); });
        }
        engine.add(Recipe(spec));
    }

    /// The spectrum's layout follows the plan, and so its batch.
    void describeTables(runtime::CacheKey& key, const Engine& engine) const override {
        key.add(std::string_view("chirp"), lines.outer, lines.inner, engine.bounds,
                engine.bounds[0] > 0 ? Shape() : sizes(), engine.parts[0].plan()->describe());
        for (const Wide& part : {start_.ofMagnitude, start_.turns, ratio_.ofMagnitude, ratio_.turns}) {
            key.add(part.high(), part.low());
        }
    }

    /// The two multipliers, and the chirp's spectrum.
    Tables tables(const Engine& engine) const override {
        const std::int64_t samples = std::max(lines.length, engine.bounds[0]);
        const std::int64_t points = std::max(results_.length, engine.bounds[1]);
        const auto powers = [&](std::int64_t count,
                                const std::function<Logarithm(std::int64_t)>& logarithmAt) {
            return tableOf(engine.device, type(), count,
                           [&](std::int64_t i) { return logarithmAt(i).point(); })
                .subview(0);
        };

        const SharedPlan& sum = engine.parts[0];
        const View taps =
            powers(samples + points - 1, [&](std::int64_t i) { return chirp(i - (samples - 1)) * -1; });
        const View spectrum = allocate(engine.device, sum.spectrumBytes());
        const View workspace = allocate(engine.device, sum.workspaceBytes());
        const Stream setup(engine.device); // The device's own stream is not usable while a graph is captured.
        sum.prepare(taps, queueFor(setup, engine.device),
                    {spectrum, workspace.size() > 0 ? std::optional(workspace) : std::nullopt});
        setup.synchronize();
        return {{powers(samples, [&](std::int64_t n) { return chirp(n) - start_ * Wide::ofInteger(n); }),
                 powers(points, [&](std::int64_t k) { return chirp(k); }), spectrum}};
    }

    void run(Call& call) const override {
        ApplyOptions options;
        options.array("before", call.tables[0]).array("after", call.tables[1]);
        call.rooms.spectrum = call.tables[2];
        if (call.engine.bounds[0] == 0) {
            call.run(0, std::move(options), call.inputs, std::array<ConstView, 1>{call.output});
            return;
        }
        options.parameter("length", static_cast<double>(lines.length))
            .parameter("points", static_cast<double>(results_.length));
        call.run(0, options.array("input", call.inputs[0]).array("output", call.output), {}, {});
    }

private:
    Type type() const { return complexOf(arithmeticOf(lines.type())); }
    Logarithm chirp(std::int64_t t) const { return ratio_ * (Wide::ofInteger(t) * Wide::ofInteger(t) * 0.5); }
    double lostBitsAt(std::int64_t length) const {
        return std::abs(chirp(length - 1).ofMagnitude.high()) / std::numbers::ln2;
    }

    Lines results_;
    bool hasOwnPoints_;
    Logarithm start_;
    Logarithm ratio_;
};

} // namespace

Plan chirpZ(const Device& device, Type type, const Shape& shape, const ChirpZOptions& options) {
    const Lines lines(type, shape, options.axis);
    const std::int64_t points = checkedLength("number of points", options.points.value_or(lines.length));
    const Logarithm ratio =
        options.ratio ? checkedLogarithm("ratio", *options.ratio) : ofTurns(-1 / Wide::ofInteger(points));
    return planOf(device,
                  std::make_shared<ChirpZ>(lines, points, options.points.has_value(),
                                           checkedLogarithm("start", options.start), ratio),
                  options.planning);
}

Plan zoomFft(const Device& device, Type type, const Shape& shape, double low, double high,
             const ZoomOptions& options) {
    const Lines lines(type, shape, options.axis);
    const std::int64_t points = checkedLength("number of points", options.points.value_or(lines.length));
    const Wide rate = checkedSampleRate(options.sampleRate);
    if (!std::isfinite(high - low)) {
        fail(ErrorCode::InvalidArgument, "the band from {} to {} must be finite", low, high);
    }
    const Wide step = Wide::sum(high, -low) /
                      Wide::ofInteger(std::max<std::int64_t>(points - (options.endpoint ? 1 : 0), 1));
    const auto tool = std::make_shared<ChirpZ>(lines, points, options.points.has_value(), ofTurns(low / rate),
                                               ofTurns(-step / rate));
    tool->frequencies = {points, low, step.high()};
    return planOf(device, tool, options.planning);
}

} // namespace gpuconv::signal
