#include "signal/device_memory.hpp"
#include "signal/frames.hpp"
#include "support/checked_enum.hpp"
#include "support/integers.hpp"

#include <gpuconv/fft.hpp>

#include <algorithm>

namespace gpuconv::signal {
namespace {

constexpr FrameDefaults stftDefaults{.detrend = Detrend::None, .scaling = Scaling::Spectrum};

/// Plans the transform of every frame, for both `stft` and `spectrogram`.
Plan spectraOf(const Device& device, const Frames& frames, const SpectrogramOptions& options) {
    const SpectrogramMode mode = checkedEnum(options.mode, SpectrogramMode::Angle, "spectrogram mode");
    const Signals spectra = frames.spectra(
        (mode == SpectrogramMode::Complex ? complexOf : realOf)(frames.type()), options.frameAxis);
    const auto quantity = [&](const Bin& bin) {
        switch (mode) {
            case SpectrogramMode::Power: return norm(bin.value()) * frames.multiplicity(bin);
            case SpectrogramMode::Magnitude: return abs(bin.value());
            case SpectrogramMode::Angle: return arg(bin.value());
            default: return bin.value();
        }
    };
    const auto fft = shared(Fft(device, FftSpec(frames.type(), frames.shape(frames.count))
                                            .axes({-1})
                                            .transformLength(-1, frames.transformLength)
                                            .generateInput()
                                            .inputType(frames.arithmeticType())
                                            .inputStrides(frames.strides())
                                            .onLoad([&](const Sample& s) {
                                                return frames.sample(s, "input", s.index(Frames::frameAxis));
                                            })
                                            .onLoad(frames.taper())
                                            .onSpectrum(quantity)
                                            .outputType(spectra.type)
                                            .outputStrides(frames.spectrumStrides(options.frameAxis))));

    const auto run = [fft, window = frames.windowTable(device, frames.amplitudeScale)](
                         const auto& inputs, const View& output, ApplyOptions call) {
        fft->apply({}, std::vector{output}, call.array("input", inputs[0]).array("window", window));
    };
    return PlanState{device, frames.lines.signals, spectra,       {fft->info()}, run,
                     1,      frames.frequencies(), frames.times()}
        .finish();
}

/// The overlap-add of an inverse STFT, in several launches called rounds. Round r takes the frames r, r +
/// `rounds`, r + 2 `rounds` and so on. Those do not overlap, so one launch can add them all to the output
/// without a race.
class OverlapAdd {
public:
    explicit OverlapAdd(const Frames& frames)
        : frames_(frames), rounds_(std::min(ceilDivide(frames.segment, frames.hop), frames.count)),
          keptFrames_(std::min(frames.count, 2 * rounds_ + 1)),
          samples_(frames.lines.with(frames.type(),
                                     std::min(frames.lines.length, spanOf(frames.count) - frames.margin))) {}

    std::int64_t rounds() const { return rounds_; }
    const Lines& samples() const { return samples_; }

    Expr frameOf(const Sample& s) const { return s.index(Frames::frameAxis) * rounds_ + roundOf(s); }

    /// Uploads the table of weights: one over the sum of the squared windows that cover each sample. Away
    /// from the ends of the signal the weights repeat with each hop, so the table is that of a short signal
    /// of `keptFrames_` frames.
    Buffer weights(const Device& device) const {
        std::vector<double> sums(spanOf(keptFrames_));
        for (std::int64_t frame = 0; frame < keptFrames_; ++frame) {
            for (std::int64_t j = 0; j < frames_.segment; ++j) {
                sums[frame * frames_.hop + j] += std::norm(frames_.window[j]);
            }
        }
        const double least = leastSum();
        return tableOf(device, realOf(frames_.type()), std::ssize(sums),
                       [&](std::int64_t j) { return sums[j] > least ? 1 / sums[j] : 1; });
    }

    /// Throws `InvalidArgument` if some sample has a weight of nearly zero in every frame that covers it.
    void requireInvertible() const {
        for (std::int64_t first = 0; first < frames_.hop; ++first) {
            double sum = 0;
            for (std::int64_t j = first; j < frames_.segment; j += frames_.hop) {
                sum += std::norm(frames_.window[j]);
            }
            if (sum <= leastSum()) {
                fail(ErrorCode::InvalidArgument,
                     "the window cannot be inverted at an overlap of {}: it is zero at sample {} and at each "
                     "hop of {} "
                     "after it, so no frame holds those samples; let the frames overlap more",
                     frames_.segment - frames_.hop, first, frames_.hop);
            }
        }
    }

    /// Adds a sample of an inverse-transformed frame, windowed and weighted, to the array "output". The first
    /// round that reaches an output overwrites it instead, so the array need not be cleared.
    void add(const Sample& s) const {
        const Expr frame = frameOf(s);
        const Expr round = roundOf(s);
        const Expr j = s.index(-1);
        const Expr keptFrame = max(min(frame, rounds_), frame - (frames_.count - keptFrames_));
        const Type real = realOf(frames_.type());
        const Expr term = s.value() * (s.read(Array("window", real, {frames_.segment})) *
                                       s.gather(Array("weights", real, {spanOf(keptFrames_)}),
                                                {keptFrame * frames_.hop + j}));

        // An earlier round has written this output if the frame before covers it, or the next frame of round
        // 0 does.
        const Expr toNextFirst = rounds_ - round;
        const Expr isReached =
            round > 0 && (j + frames_.hop < frames_.segment ||
                          (j >= toNextFirst * frames_.hop && frame + toNextFirst < frames_.count));
        const Expr exists = frame < frames_.count;
        const Array output = samples_.array("output");
        const std::vector<Expr> place = inLine(s, frame * frames_.hop + j - frames_.margin);
        s.scatter(output, place, term + s.gather(output, place, exists && isReached), exists);
    }

private:
    Expr roundOf(const Sample& s) const { return s.count("round", rounds_ - 1); }

    /// The samples that this many consecutive frames cover.
    std::int64_t spanOf(std::int64_t frames) const { return (frames - 1) * frames_.hop + frames_.segment; }

    /// A sum of the window's squares that is no greater than this counts as zero.
    double leastSum() const { return 1e-10 * peak_; }

    const Frames& frames_;
    std::int64_t rounds_;
    std::int64_t keptFrames_;
    Lines samples_;
    double peak_ =
        std::norm(std::ranges::max(frames_.window, {}, [](double value) { return std::abs(value); }));
};

} // namespace

Plan stft(const Device& device, Type type, const Shape& shape, const SpectralOptions& spectral,
          const StftOptions& options) {
    return spectraOf(device, {device, {type, shape, spectral.axis}, spectral, stftDefaults, options},
                     {SpectrogramMode::Complex, options.frameAxis});
}

Plan spectrogram(const Device& device, Type type, const Shape& shape, const SpectralOptions& spectral,
                 const SpectrogramOptions& options) {
    return spectraOf(
        device, {device, {type, shape, spectral.axis}, spectral, {.tukeyAlpha = 0.25, .overlapDivisor = 8}},
        options);
}

Plan inverseStft(const Device& device, Type type, const Shape& shape, const SpectralOptions& spectral,
                 const StftOptions& options) {
    const Frames frames(device, {type, shape, spectral.axis}, spectral, stftDefaults, options);
    if (frames.detrend != Detrend::None) {
        fail(ErrorCode::InvalidArgument,
             "a transform that detrends cannot be inverted, since the trends are lost");
    }
    const OverlapAdd sum(frames);
    sum.requireInvertible();

    const Signals spectra = frames.spectra(complexOf(type), options.frameAxis);
    const Strides strides = frames.spectrumStrides(options.frameAxis);
    const Array bins =
        Array("input", spectra.type, {frames.lines.outer, frames.lines.inner, frames.count, frames.bins()})
            .strides(strides);
    const auto load = [&](const Sample& s) {
        return s.gather(bins, {s.index(0), s.index(1), sum.frameOf(s), s.index(-1)});
    };

    const std::int64_t perRound = ceilDivide(frames.count, sum.rounds());
    const std::int64_t perFrame = frames.segment * frames.lines.inner;
    const auto fft =
        shared(Fft(device, FftSpec(frames.type(), frames.shape(perRound))
                               .inverse()
                               .axes({-1})
                               .transformLength(-1, frames.transformLength)
                               .generateInput()
                               .inputStrides(strides)
                               .onLoad(load)
                               .onStore([&](const Sample& s) { sum.add(s); })
                               .outputStrides({perRound * perFrame, 1, perFrame, frames.lines.inner})
                               .discardOutput()));

    const auto run = [fft, rounds = sum.rounds(), weights = sum.weights(device),
                      window = frames.windowTable(device, 1 / frames.amplitudeScale)](
                         const auto& inputs, const View& output, ApplyOptions call) {
        call.array("input", inputs[0])
            .array("output", output)
            .array("window", window)
            .array("weights", weights);
        for (std::int64_t round = 0; round < rounds; ++round) {
            fft->apply({}, std::vector<View>(), call.parameter("round", static_cast<double>(round)));
        }
    };
    return PlanState{device, spectra, sum.samples().signals, {fft->info()},
                     run,    1,       frames.frequencies(),  frames.times()}
        .finish();
}

} // namespace gpuconv::signal
