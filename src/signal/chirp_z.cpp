#include <gpuconv/signal/transforms.hpp>

#include "signal/device_memory.hpp"
#include "signal/plan_state.hpp"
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

/// Plans a chirp z-transform by Bluestein's algorithm. The identity n k = (n^2 + k^2 - (k - n)^2) / 2 turns
/// the sum into a convolution with a chirp, between multiplications by the tables "before" and "after".
PlanState planOf(const Device& device, const Lines& lines, std::int64_t points, Logarithm start,
                 Logarithm ratio) {
    const Type type = complexOf(arithmeticOf(lines.type()));
    const Lines results = lines.with(complexOf(lines.type()), points);
    const std::int64_t lags = lines.length + points - 1;
    checkTable(device, "chirp", type, lags);

    const auto chirp = [&](std::int64_t t) {
        return ratio * (Wide::ofInteger(t) * Wide::ofInteger(t) * 0.5);
    };
    const double lostBits =
        std::abs(chirp(std::max(lines.length, points) - 1).ofMagnitude.high()) / std::numbers::ln2;
    if (lostBits > (isDouble(type) ? 26 : 12)) {
        fail(ErrorCode::InvalidArgument,
             "with a ratio of magnitude {}, the chirp spans {:.0f} bits, which is more than half of those of "
             "{}; take fewer samples and points, or a ratio nearer to the unit circle",
             std::exp(ratio.ofMagnitude.high()), lostBits, nameOf(type));
    }
    const auto powers = [&](std::int64_t count, const std::function<Logarithm(std::int64_t)>& logarithmAt) {
        return tableOf(device, type, count, [&](std::int64_t i) { return logarithmAt(i).point(); });
    };

    Convolution convolution(device, ConvolutionSpec(type, lines.shape(), {lags})
                                        .mode(Mode::Valid)
                                        .inputType(lines.type())
                                        .inputStrides(lines.strides())
                                        .onLoad([&](const Sample& s) {
                                            return s.value() * s.read(Array("before", type, {lines.length}));
                                        })
                                        .onStore([&](const Sample& s) {
                                            return s.value() * s.read(Array("after", type, {points}));
                                        })
                                        .outputType(results.type())
                                        .outputStrides(results.strides()));
    const Stream setup(device); // The device's own stream is not usable while a graph is captured.
    convolution.setKernel(powers(lags, [&](std::int64_t i) { return chirp(i - (lines.length - 1)) * -1; }),
                          setup);
    setup.synchronize();

    const auto sum = shared(std::move(convolution));
    const auto run =
        [sum,
         before = powers(lines.length, [&](std::int64_t n) { return chirp(n) - start * Wide::ofInteger(n); }),
         after = powers(points, chirp)](const auto& inputs, const View& output, ApplyOptions call) {
            sum->apply(inputs[0], output, call.array("before", before).array("after", after));
        };
    return {device, lines.signals, results.signals, {sum->info()}, run};
}

} // namespace

Plan chirpZ(const Device& device, Type type, const Shape& shape, const ChirpZOptions& options) {
    const Lines lines(type, shape, options.axis);
    const std::int64_t points = checkedLength("number of points", options.points.value_or(lines.length));
    const Logarithm ratio =
        options.ratio ? checkedLogarithm("ratio", *options.ratio) : ofTurns(-1 / Wide::ofInteger(points));
    return planOf(device, lines, points, checkedLogarithm("start", options.start), ratio).finish();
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

    PlanState plan = planOf(device, lines, points, ofTurns(low / rate), ofTurns(-step / rate));
    plan.frequencies = {points, low, step.high()};
    return std::move(plan).finish();
}

} // namespace gpuconv::signal
