#include "operations/reduction.hpp"
#include "signal/device_memory.hpp"
#include "signal/frames.hpp"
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
    Fft ofPowers(const Device& device) const {
        FftSpec spec(frames_.type(), frames_.shape(perSlice_));
        spec.inputStrides(frames_.strides())
            .onLoad([&](const Sample& s) { return sample(s, "x", true); })
            .onSpectrum([&](const Bin& bin) { add(bin, norm(bin.value())); });
        return {device, finished(spec)};
    }

    /// The plan that adds up the cross spectra conj(X) Y of the frames of the arrays "x" and "y". The two
    /// signals are the channels of a convolution whose output is discarded, so that it never transforms back.
    Convolution ofProducts(const Device& device) const {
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
        return {device, finished(spec)};
    }

    /// The plan that adds up the sums of all slices, and divides by the number of frames. Its transform has
    /// length 1, so only its operation does any work.
    Fft ofSlices(const Device& device) const {
        const std::int64_t size = results_.signals.size();
        const auto addUp = [&](const Sample& s) {
            scaledSum(s, Array("output", results_.type(), {size, 1}),
                      isComplex(results_.type()) ? s.value() : real(s.value()), perFrame());
        };
        return {device,
                FftSpec(results_.type(), {slices(), size, 1}).axes({-1}).onStore(addUp).discardOutput()};
    }

private:
    Expr sample(const Sample& s, const std::string& name, const Expr& condition) const {
        if (slices() == 1) {
            return frames_.sample(s, name, s.index(Frames::frameAxis), condition);
        }
        const Expr frame = s.count("slice", slices() - 1) * perSlice_ + s.index(Frames::frameAxis);
        return frames_.sample(s, name, frame, condition && frame < frames_.count);
    }

    /// Sums a product of spectra into the array "output", over `axes` axes that start at the frame axis. If
    /// there is only one slice, it also divides by the number of frames.
    void add(const Bin& bin, const Expr& product, int axes = 1) const {
        Shape shape = results_.shape();
        Strides strides = results_.strides();
        shape.insert(shape.begin() + Frames::frameAxis, axes, 1);
        strides.insert(strides.begin() + Frames::frameAxis, axes, 1);
        scaledSum(bin, Array("output", results_.type(), shape).strides(strides),
                  product * frames_.multiplicity(bin), slices() == 1 ? perFrame() : 1);
    }

    double perFrame() const { return 1 / static_cast<double>(frames_.count); }

    /// Adds the settings that the specs of `ofPowers` and `ofProducts` share.
    template <class Spec>
    Spec finished(Spec spec) const {
        spec.axes({-1})
            .transformLength(-1, frames_.transformLength)
            .generateInput()
            .inputType(frames_.arithmeticType())
            .onLoad(frames_.taper())
            .discardOutput();
        return perSlice_ > 1 ? spec.workspaceLimit(ampleWorkspaceBytes) : spec;
    }

    const Frames& frames_;
    Lines results_;
    std::int64_t perSlice_;
};

/// Builds the plan that applies `part` to each slice and then, if there are several, adds up their sums.
template <class Part>
PlanState planOf(const Device& device, const Frames& frames, const Mean& mean, Part part) {
    const Signals& results = mean.results().signals;
    PlanState plan{device, frames.lines.signals, results, {part.info()}};
    plan.frequencies = frames.frequencies();
    plan.run = [sum = shared(std::move(part)), window = frames.windowTable(device, frames.amplitudeScale)](
                   const auto& inputs, const View& output, ApplyOptions call) {
        if (inputs.size() > 1) {
            call.array("y", inputs[1]);
        }
        sum->apply({}, std::vector<View>(),
                   call.array("x", inputs[0]).array("window", window).array("output", output));
    };
    if (mean.slices() == 1) {
        return plan;
    }

    const auto total = shared(mean.ofSlices(device));
    plan.parts.push_back(total->info());
    plan.run = [total, ofSlice = plan.run, size = results.size(),
                sums = View(Buffer(device, results.type, mean.slices() * results.size()))](
                   const auto& inputs, const View& output, ApplyOptions call) {
        for (std::int64_t slice = 0; slice < sums.size() / size; ++slice) {
            ofSlice(inputs, sums.subview(slice * size),
                    ApplyOptions(call).parameter("slice", static_cast<double>(slice)));
        }
        total->apply({sums}, std::vector<View>(), call.array("output", output));
    };
    return plan;
}

/// Plans the mean in few slices. It tries all frames in one, and quarters the slice until it fits the
/// workspace and the device's limits.
template <class Part>
PlanState planMean(const Device& device, const Frames& frames, Type type,
                   Part (Mean::*partOf)(const Device&) const) {
    for (std::int64_t perSlice = frames.count;; perSlice = ceilDivide(perSlice, 4)) {
        const Mean mean(frames, type, perSlice);
        try {
            return planOf(device, frames, mean, (mean.*partOf)(device));
        } catch (const Error& error) {
            if (error.code() != ErrorCode::LimitExceeded || perSlice == 1) {
                throw;
            }
        }
    }
}

} // namespace

Plan welch(const Device& device, Type type, const Shape& shape, const SpectralOptions& spectral) {
    const Frames frames(device, {type, shape, spectral.axis}, spectral, {});
    return planMean(device, frames, realOf(type), &Mean::ofPowers).finish();
}

Plan crossSpectrum(const Device& device, Type type, const Shape& shape, const SpectralOptions& spectral) {
    const Frames frames(device, {type, shape, spectral.axis}, spectral, {});
    PlanState plan = planMean(device, frames, complexOf(type), &Mean::ofProducts);
    plan.inputs = 2;
    return std::move(plan).finish();
}

} // namespace gpuconv::signal
