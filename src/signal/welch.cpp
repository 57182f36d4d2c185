#include "operations/reduction.hpp"
#include "signal/device_memory.hpp"
#include "signal/frames.hpp"
#include "support/fail.hpp"
#include "support/integers.hpp"

#include <gpuconv/convolution.hpp>
#include <gpuconv/error.hpp>
#include <gpuconv/fft.hpp>

namespace gpuconv::signal {
namespace {

/// The limit on a plan's workspace. A transform of several passes keeps all its frames in the workspace, so
/// the frames of a long signal are taken in slices that fit.
constexpr std::int64_t ampleWorkspaceBytes = 1 << 28;

/// Makes the plans that average a product of spectra over the frames. The frames are taken in slices of
/// `perSlice`, and each call of a plan adds up one slice.
class Mean {
public:
    Mean(const Frames& frames, Type type, std::int64_t perSlice)
        : frames_(frames), results_(frames.lines.with(type, frames.bins())), perSlice_(perSlice) {}

    const Lines& results() const { return results_; }
    std::int64_t slices() const { return ceilDivide(frames_.count, perSlice_); }

    /// The plan that adds up the power spectra of the frames of the array "x".
    Recipe ofPowers() const {
        FftSpec spec(frames_.type(), frames_.shape(perSlice_));
        spec.inputStrides(frames_.strides())
            .onLoad([&](const Sample& s) { return sample(s, "x", true); })
            .onSpectrum([this](const Bin& bin) { add(bin, norm(bin.value())); });
        return Recipe(finished(spec));
    }

    /// The plan that adds up the cross spectra conj(X) Y of the frames of the arrays "x" and "y". The two
    /// signals are the channels of a convolution whose output is discarded, so that it never transforms back.
    Recipe ofProducts() const {
        constexpr int channel = Frames::frameAxis + 1;
        Shape shape = frames_.shape(perSlice_);
        Strides strides = frames_.strides();
        shape.insert(shape.begin() + channel, 2);
        strides.insert(strides.begin() + channel, frames_.lines.signals.size());

        ConvolutionSpec spec(frames_.type(), shape);
        spec.channelAxis(channel)
            .inputStrides(strides)
            .onLoad([&](const Sample& s) {
                const Expr isX = s.index(channel) == 0;
                return select(isX, sample(s, "x", isX), sample(s, "y", !isX));
            })
            .onSpectrum([&](const Bin& bin) {
                add(bin, select(bin.index(channel) == 0, conj(bin.channel(0)) * bin.channel(1), 0), 2);
            });
        return Recipe(finished(spec));
    }

    /// The plan that adds up the sums of all slices, and divides by the number of frames. Its transform has
    /// length 1, so only its operation does any work.
    Recipe ofSlices() const {
        const std::int64_t size = results_.signals.size();
        const auto addUp = [this, size](const Sample& s) {
            scaledSum(s, Array("output", results_.type(), {size, 1}),
                      isComplex(results_.type()) ? s.value() : real(s.value()), perFrame(s));
        };
        FftSpec spec(results_.type(), {slices(), size, 1});
        spec.axes({-1}).onStore(addUp).discardOutput();
        return Recipe(isVariable() ? spec.variable(0) : spec);
    }

private:
    Expr sample(const Sample& s, const std::string& name, const Expr& condition) const {
        if (slices() == 1) {
            return frames_.sample(s, name, s.index(Frames::frameAxis), condition);
        }
        const Expr frame = s.count("slice", slices() - 1) * perSlice_ + s.index(Frames::frameAxis);
        return frames_.sample(s, name, frame, isVariable() ? condition : condition && frame < frames_.count);
    }

    /// Sums a product of spectra into the array "output", over `axes` axes that start at the frame axis. If
    /// there is only one slice, it also divides by the number of frames.
    void add(const Bin& bin, const Expr& product, int axes = 1) const {
        Shape shape = results_.shape();
        Strides strides = results_.strides();
        shape.insert(shape.begin() + Frames::frameAxis, axes, 1);
        strides.insert(strides.begin() + Frames::frameAxis, axes, 1);
        scaledSum(bin, Array("output", results_.type(), shape).strides(strides),
                  product * frames_.multiplicity(bin),
                  slices() == 1 ? std::optional(perFrame(bin)) : std::nullopt);
    }

    bool isVariable() const { return frames_.lines.isVariable(); }

    Expr perFrame(const Sample& s) const {
        return isVariable() ? s.parameter("perFrame") : Expr(1 / static_cast<double>(frames_.count));
    }

    /// Adds the settings that the specs of `ofPowers` and `ofProducts` share.
    template <class Spec>
    Spec finished(Spec spec) const {
        spec.axes({-1})
            .transformLength(-1, frames_.transformLength)
            .generateInput()
            .inputType(frames_.arithmeticType())
            .onLoad(frames_.taper())
            .discardOutput();
        if (isVariable()) {
            spec.variable(Frames::frameAxis);
        }
        return perSlice_ > 1 ? spec.workspaceLimit(ampleWorkspaceBytes) : spec;
    }

    const Frames& frames_;
    Lines results_;
    std::int64_t perSlice_;
};

/// Welch's mean of the powers of one signal, or of the cross powers of two.
class Welch final : public FrameTool {
public:
    Welch(const Frames& frames, std::size_t signals) : FrameTool(frames) {
        inputs = signals;
        output = ToolArray::of(lines.with((signals == 1 ? realOf : complexOf)(lines.type()), frames.bins()));
        averagesSteps = true;
    }

    std::shared_ptr<const Tool> forSignals(const Lines& other,
                                           std::optional<std::int64_t> /*newLength*/) const override {
        return std::make_shared<Welch>(frames().of(other), inputs);
    }

    Cut cut(std::int64_t outer, std::int64_t inner, Interval someSteps) const override {
        const auto [part, samples] = frames().cut(outer, inner, someSteps);
        return {std::make_shared<Welch>(part, inputs), samples, {0, frames().bins() - 1}};
    }

    void describeEngine(runtime::CacheKey& key) const override {
        frames().describe(key.add(std::string_view("mean"), inputs));
    }

    /// It tries all frames in one slice, and quarters the slice until it fits the workspace and the device's
    /// limits.
    void plan(Engine& engine) const override {
        const Frames planned = frames().upTo(engine.bounds);
        const Welch longest(planned,
                            inputs); // The slices must not depend on which length of a class came first.
        if (!fitsOn(engine.device, longest, 0)) {
            fail(ErrorCode::LimitExceeded, "signals of {} bytes do not fit on {}", arrayBytesOf(longest),
                 engine.device.info().id);
        }
        for (std::int64_t perSlice = planned.count;; perSlice = ceilDivide(perSlice, 4)) {
            const Mean mean(planned, output.signals.type, perSlice);
            try {
                engine.parts.clear();
                engine.betweenBytes = 0;
                engine.add(inputs == 1 ? mean.ofPowers() : mean.ofProducts());
                if (mean.slices() > 1) {
                    engine.add(mean.ofSlices());
                    engine.betweenBytes = mean.slices() * output.bytes();
                }
                const std::int64_t windowBytes = planned.segment * sizeOf(realOf(lines.type()));
                if (perSlice == 1 || fitsOn(engine.device, longest, engine.scratchBytes() + windowBytes)) {
                    return;
                }
            } catch (const Error& error) {
                if (error.code() != ErrorCode::LimitExceeded || perSlice == 1) {
                    throw;
                }
            }
        }
    }

    void run(Call& call) const override {
        const bool isVariable = call.engine.bounds[0] > 0;
        const std::int64_t count = frames().count;
        ApplyOptions last;
        last.array("output", call.output);
        if (isVariable) {
            last.parameter("perFrame", 1 / static_cast<double>(count));
        }
        const auto addUp = [&](ApplyOptions options, std::int64_t someFrames) {
            if (inputs > 1) {
                options.array("y", call.inputs[1]);
            }
            if (isVariable) {
                options.length(Frames::frameAxis, someFrames);
            }
            frames().bind(options.array("x", call.inputs[0]).array("window", call.tables[0]), call.engine);
            call.run(0, std::move(options), {}, {});
        };
        if (!call.between) {
            addUp(last, count);
            return;
        }

        const View sums = call.between->as(output.signals.type);
        const std::int64_t perSlice = call.engine.parts[0].spec().applied.shape[Frames::frameAxis];
        const std::int64_t slices = ceilDivide(count, perSlice);
        for (std::int64_t slice = 0; slice < slices; ++slice) {
            addUp(ApplyOptions()
                      .array("output", sums.subview(slice * output.signals.size()))
                      .parameter("slice", static_cast<double>(slice)),
                  std::min(perSlice, count - slice * perSlice));
        }
        call.run(1, isVariable ? last.length(0, slices) : last, std::array<ConstView, 1>{sums}, {});
    }
};

} // namespace

Plan welch(const Device& device, Type type, const Shape& shape, const SpectralOptions& spectral) {
    return planOf(device,
                  std::make_shared<Welch>(Frames(device, {type, shape, spectral.axis}, spectral, {}), 1),
                  spectral.planning);
}

Plan crossSpectrum(const Device& device, Type type, const Shape& shape, const SpectralOptions& spectral) {
    return planOf(device,
                  std::make_shared<Welch>(Frames(device, {type, shape, spectral.axis}, spectral, {}), 2),
                  spectral.planning);
}

} // namespace gpuconv::signal
