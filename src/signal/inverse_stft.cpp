#include "signal/device_memory.hpp"
#include "signal/frames.hpp"
#include "support/fail.hpp"

#include <algorithm>

namespace gpuconv::signal {

namespace {

/// The samples that this many consecutive frames cover.
std::int64_t spanOf(const Frames& frames, std::int64_t count) {
    return (count - 1) * frames.hop + frames.segment;
}

/// Away from the ends of the signal the weights repeat with each hop, so their table is that of a short
/// signal of this many frames.
std::int64_t keptFramesOf(const Frames& frames) {
    return std::min(frames.count, 2 * frames.depth() + 1);
}

/// A sum of the window's squares that is no greater than this counts as zero.
double leastSumOf(const Frames& frames) {
    return 1e-10 *
           std::norm(std::ranges::max(*frames.window, {}, [](double value) { return std::abs(value); }));
}

/// Throws `InvalidArgument` if some sample has a weight of nearly zero in every frame that covers it.
void requireInvertible(const Frames& frames) {
    const double least = leastSumOf(frames);
    for (std::int64_t first = 0; first < frames.hop; ++first) {
        double sum = 0;
        for (std::int64_t j = first; j < frames.segment; j += frames.hop) {
            sum += std::norm((*frames.window)[j]);
        }
        if (sum <= least) {
            fail(ErrorCode::InvalidArgument,
                 "the window cannot be inverted at an overlap of {}: it is zero at sample {} and at each hop "
                 "of {} "
                 "after it, so no frame holds those samples; let the frames overlap more",
                 frames.segment - frames.hop, first, frames.hop);
        }
    }
}

/// The operations of an overlap-add, in several launches called rounds. Round r takes the frames r, r +
/// `rounds`, r + 2 `rounds` and so on. Those do not overlap, so one launch can add them all to the output
/// without a race.
struct OverlapAdd {
    Expr roundOf(const Sample& s) const { return s.count("round", rounds - 1); }
    Expr frameOf(const Sample& s) const { return s.index(Frames::frameAxis) * rounds + roundOf(s); }
    Expr countIn(const Sample& s) const {
        return samples.isVariable() ? s.count("frames", frames.count) : Expr(frames.count);
    }

    Expr load(const Sample& s) const {
        const ToolArray spectra = frames.spectra(complexOf(samples.type()), order);
        if (!samples.isVariable()) {
            return s.gather(Array("input", spectra.signals.type, spectra.shape).strides(spectra.strides),
                            {s.index(0), s.index(1), frameOf(s), s.index(-1)});
        }
        const Expr inFrame = s.index(-1) * samples.inner + s.index(1);
        const std::int64_t perFrame = frames.bins() * samples.inner;
        const Expr place = order == FrameAxis::Last
                               ? (s.index(0) * perFrame + inFrame) * countIn(s) + frameOf(s)
                               : (s.index(0) * countIn(s) + frameOf(s)) * perFrame + inFrame;
        return s.gather(Array("input", spectra.signals.type, {spectra.signals.size()}).openEnded(), {place},
                        frameOf(s) < countIn(s));
    }

    /// Adds a sample of an inverse-transformed frame, windowed and weighted, to the array "output". The first
    /// round that reaches an output overwrites it instead, so the array need not be cleared.
    void add(const Sample& s) const {
        const Expr frame = frameOf(s);
        const Expr round = roundOf(s);
        const Expr count = countIn(s);
        const Expr j = s.index(-1);
        const std::int64_t kept = keptFramesOf(frames);
        const Expr keptFrame = max(min(frame, rounds), frame - max(count - kept, 0));
        const Type real = realOf(frames.type());
        Array weights("weights", real, {spanOf(frames, kept)});
        const Expr term = s.value() * (s.read(Array("window", real, {frames.segment})) *
                                       s.gather(samples.isVariable() ? weights.openEnded() : weights,
                                                {keptFrame * frames.hop + j}));

        // An earlier round has written this output if the frame before covers it, or the next frame of round
        // 0 does.
        const Expr toNextFirst = rounds - round;
        const Expr isReached = round > 0 && (j + frames.hop < frames.segment ||
                                             (j >= toNextFirst * frames.hop && frame + toNextFirst < count));
        const Expr exists = frame < count;
        const Expr time = frame * frames.hop + j - frames.leadIn(s);
        samples.scatter(s, "output", time, term + samples.gather(s, "output", time, exists && isReached),
                        exists);
    }

    Frames frames;
    FrameAxis order;
    Lines samples = frames.lines.with(frames.type(), frames.lines.length)
                        .upTo(frames.lines.isVariable() ? frames.lines.length : 0, "length");
    std::int64_t rounds = std::min(frames.depth(), frames.count);
};

/// Its steps are hops of the output.
class InverseStft final : public FrameTool {
public:
    /// `frames` must cover all their signals' samples.
    InverseStft(const Frames& frames, FrameAxis order) : FrameTool(frames), order_(order) {
        input = frames.spectra(complexOf(lines.type()), order);
        output = ToolArray::of(lines.with(frames.type(), lines.length));
        times = frames.times();
        steps = ceilDivide(lines.length, frames.hop);
    }

    static std::shared_ptr<const Tool> of(Frames frames, FrameAxis order) {
        const Lines& lines = frames.lines;
        frames.lines =
            lines.with(lines.type(), std::min(lines.length, spanOf(frames, frames.count) - frames.margin));
        return std::make_shared<InverseStft>(frames, order);
    }

    std::shared_ptr<const Tool> forSignals(const Lines& other,
                                           std::optional<std::int64_t> /*newLength*/) const override {
        return of(frames().of(other), order_);
    }

    Cut cut(std::int64_t outer, std::int64_t inner, Interval someSteps) const override {
        Frames part = frames();
        const Interval samples{someSteps.low * part.hop,
                               std::min((someSteps.high + 1) * part.hop, lines.length) - 1};
        const Interval read{
            ceilDivide(std::max<std::int64_t>(samples.low + part.margin - part.segment + 1, 0), part.hop),
            std::min((samples.high + part.margin) / part.hop, part.count - 1)};
        part.lines = Lines(lines.type(), {outer, samples.size(), inner}, 1);
        part.count = read.size();
        part.lead = samples.low + part.margin - read.low * part.hop;
        return {std::make_shared<InverseStft>(part, order_), read, samples};
    }

    void describeEngine(runtime::CacheKey& key) const override {
        frames().describe(key.add(std::string_view("inverse"), order_));
    }

    void plan(Engine& engine) const override {
        const OverlapAdd sum{frames().upTo(engine.bounds), order_};
        const std::int64_t perRound = ceilDivide(sum.frames.count, sum.rounds);
        const std::int64_t perFrame = frames().segment * lines.inner;
        FftSpec spec(frames().type(), frames().shape(perRound));
        spec.inverse()
            .axes({-1})
            .transformLength(-1, frames().transformLength)
            .generateInput()
            .inputStrides(sum.frames.spectrumStrides(order_))
            .onLoad([&](const Sample& s) { return sum.load(s); })
            .onStore([&](const Sample& s) { sum.add(s); })
            .outputStrides({perRound * perFrame, 1, perFrame, lines.inner})
            .discardOutput();
        engine.add(Recipe(sum.samples.isVariable() ? spec.variable(Frames::frameAxis) : spec));
    }

    void describeTables(runtime::CacheKey& key, const Engine& /*engine*/) const override {
        frames().describeWindow(key.add(std::string_view("inverse"), frames().hop, keptFramesOf(frames())));
    }

    /// The window, and the weights: one over the sum of the squared windows that cover each sample.
    Tables tables(const Engine& engine) const override {
        const Frames& all = frames();
        std::vector<double> sums(spanOf(all, keptFramesOf(all)));
        for (std::int64_t frame = 0; frame < keptFramesOf(all); ++frame) {
            for (std::int64_t j = 0; j < all.segment; ++j) {
                sums[frame * all.hop + j] += std::norm((*all.window)[j]);
            }
        }
        const double least = leastSumOf(all);
        const auto weightAt = [&](std::int64_t j) { return sums[j] > least ? 1 / sums[j] : 1; };
        return {{all.windowTable(engine.device, 1 / all.amplitudeScale).subview(0),
                 tableOf(engine.device, realOf(all.type()), std::ssize(sums), weightAt).subview(0)}};
    }

    void run(Call& call) const override {
        const std::int64_t count = frames().count;
        const std::int64_t rounds = std::min(frames().depth(), std::max(count, call.engine.bounds[1]));
        ApplyOptions options;
        options.array("input", call.inputs[0]).array("output", call.output);
        frames().bind(options.array("window", call.tables[0]).array("weights", call.tables[1]), call.engine);
        if (call.engine.bounds[0] > 0) {
            options.parameter("frames", static_cast<double>(count))
                .length(Frames::frameAxis, ceilDivide(count, rounds));
        }
        for (std::int64_t round = 0; round < std::min(rounds, count); ++round) {
            call.run(0, options.parameter("round", static_cast<double>(round)), {}, {});
        }
    }

private:
    FrameAxis order_;
};

} // namespace

Plan inverseStft(const Device& device, Type type, const Shape& shape, const SpectralOptions& spectral,
                 const StftOptions& options) {
    const Frames frames(device, {type, shape, spectral.axis}, spectral, stftDefaults, options);
    if (frames.detrend != Detrend::None) {
        fail(ErrorCode::InvalidArgument,
             "a transform that detrends cannot be inverted, since the trends are lost");
    }
    requireInvertible(frames);
    return planOf(device, InverseStft::of(frames, options.frameAxis), spectral.planning);
}

} // namespace gpuconv::signal
