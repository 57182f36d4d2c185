#include <gpuconv/signal/fir.hpp>

#include "runtime/handles.hpp"
#include "runtime/stream_order.hpp"
#include "signal/device_memory.hpp"
#include "signal/partition.hpp"
#include "spec/spec_state.hpp"
#include "support/copy_on_write.hpp"
#include "support/element_type.hpp"
#include "support/fail.hpp"
#include "support/hidden.hpp"
#include "support/integers.hpp"

#include <algorithm>
#include <bit>

namespace gpuconv::signal {
namespace {

/// The most elements that a chunk's array may span, so that offsets into it fit in 32 bits.
constexpr std::int64_t mostElements = std::int64_t{1} << 30;

/// The number of outputs in one block of overlap-save, at most `chunk`. A whole block's transform has a
/// length that is a power of two, of which at least three quarters are new samples. For example, 101 taps
/// give a length of 1024 and a block of 924.
std::int64_t blockFor(std::int64_t taps, std::int64_t chunk) {
    const auto length =
        static_cast<std::int64_t>(std::bit_ceil(std::max<std::uint64_t>(4 * (taps - 1), 1024)));
    return std::min(length - taps + 1, chunk);
}

} // namespace

/// The implementation of `Fir`. The input is cut into pieces of at most `filter.chunk` samples a channel, and
/// the convolution `first` runs once on each, with the piece's overlap-save blocks as a batch. It applies the
/// first `firstTaps` taps, adds what the partitions have computed for the later taps, and saves the newest
/// samples in the history.
struct GPUCONV_HIDDEN Fir::State {
    State(Device onDevice, const FirShape& shape)
        : device(std::move(onDevice)), filter(shape), stager(device),
          firstTaps(filter.partitioned ? std::min(filter.taps, Partition::growth * filter.chunk)
                                       : filter.taps),
          block(blockFor(firstTaps, filter.chunk)),
          history(device, filter.sampleType, filter.channels, std::max<std::int64_t>(filter.taps - 1, 1),
                  filter.chunk),
          partitions(partitionsOf()), first(device, firstSpec()), nowhere(device, filter.outputType, 1) {}

    std::vector<Partition> partitionsOf() const {
        std::vector<Partition> all;
        for (std::int64_t period = firstTaps; period < filter.taps; period *= Partition::growth) {
            all.emplace_back(device, filter, history, period);
        }
        return all;
    }

    /// Whether there are several channels and each is a row of the input. The stride between channels is then
    /// the number of samples that a call gives each, and so changes from call to call.
    bool hasRows() const { return filter.channels > 1 && !filter.interleaved; }

    /// The most elements that the input or output array of a piece may span.
    std::int64_t spanOf(Type type) const {
        return hasRows() ? std::min(mostElements, device.info().limits.allocationBytes / sizeOf(type))
                         : filter.chunk * filter.channels;
    }

    Array chunkArray(const std::string& name, Type type) const {
        return Array(name, type, {spanOf(type)}).openEnded();
    }

    /// The offset of the current channel's sample at `time`, in the array "input" or "output". If the
    /// channels are rows, the parameter of the same name gives the length of a row.
    Expr offsetIn(const Sample& s, const std::string& name, const Expr& time) const {
        return hasRows() ? s.index(1) * s.count(name, mostElements / filter.channels) + time
                         : time * filter.channels + s.index(1);
    }

    /// The spec of `first`. Its axes are the block, the channel, and the sample within the block.
    ConvolutionSpec firstSpec() const {
        const auto length = [this](const Sample& s) { return s.count("length", filter.chunk); };
        const auto sampleAt = [this](const Sample& s, const Expr& time, const Expr& condition) {
            return s.gather(chunkArray("input", filter.sampleType), {offsetIn(s, "input", time)}, condition);
        };
        const auto load = [=, this](const Sample& s) {
            const Expr time = s.index(0) * block + s.index(2) - (firstTaps - 1);
            return sampleAt(s, time, time >= 0 && time < length(s)) + history.at(s, s.index(1), time);
        };
        const auto store = [=, this](const Sample& s) {
            const Expr time = s.index(0) * block + s.index(2);
            history.keep(s, s.index(1), time, length(s),
                         [&](const Expr& isKept) { return sampleAt(s, time, isKept); });

            Expr value = s.value();
            for (const Partition& partition : partitions) {
                value = value + partition.at(s, history, s.index(1), time);
            }
            const Expr late = time + s.count("phase", filter.decimation - 1);
            s.scatter(chunkArray("output", filter.outputType),
                      {offsetIn(s, "output", quotient(time, filter.decimation))}, value,
                      late % filter.decimation == 0 && time < length(s));
        };

        const std::int64_t blocks = ceilDivide(filter.chunk, block);
        const std::int64_t samples = block + firstTaps - 1;
        ConvolutionSpec spec =
            filter.convolution({blocks, filter.channels, samples}, firstTaps).onLoad(load).onStore(store);
        if (filter.interleaved && block >= firstTaps) {
            const Strides strides{block * filter.channels, 1, filter.channels};
            spec.inputStrides(strides).outputStrides(strides);
        }
        ownedState(detail::Access::state(spec)).mendsLongKernels = true;
        return spec;
    }

    /// How many outputs of a channel the next `samples` samples give, after decimation.
    std::int64_t outputLength(std::int64_t samples) const {
        return ceilDivide(time + samples, filter.decimation) - ceilDivide(time, filter.decimation);
    }

    ApplyOptions withHistory(const std::optional<Stream>& stream) const {
        ApplyOptions call = optionsOn(stream);
        history.bind(call);
        return call;
    }

    /// Orders a call's work after that of the calls before it, on any stream. A stream that is being captured
    /// or recorded is refused: the position in the history is kept on the host, so a replay would filter its
    /// chunk with the wrong past samples.
    runtime::StreamOrder::Turn takeTurn(const std::optional<Stream>& stream) {
        if (stream && stream->recordingId() != 0) {
            fail(ErrorCode::InvalidState,
                 "a filter's calls cannot be captured in a graph or recorded, since each differs from the "
                 "one before; use a stream that runs them");
        }
        return order.write(queueFor(stream, device));
    }

    void process(const ConstView& input, const View& output, const std::optional<Stream>& stream) {
        const auto turn = takeTurn(stream);
        const std::int64_t samples = input.size() / filter.channels;
        const std::int64_t outputs = outputLength(samples);
        const std::int64_t step = hasRows() ? 1 : filter.channels;
        for (std::int64_t done = 0; done < samples;) {
            const std::int64_t length =
                std::min(samples - done, filter.chunk - (partitions.empty() ? 0 : time % filter.chunk));
            const std::int64_t written = outputs - outputLength(samples - done);

            ApplyOptions call = withHistory(stream);
            call.batch(ceilDivide(length, block))
                .array("input", input.subview(done * step))
                .array("output", written < outputs ? output.subview(written * step) : View(nowhere))
                .parameter("length", static_cast<double>(length))
                .parameter("phase", static_cast<double>(time % filter.decimation));
            if (hasRows()) {
                call.parameter("input", static_cast<double>(samples))
                    .parameter("output", static_cast<double>(outputs));
            }
            std::ranges::for_each(partitions,
                                  [&](const Partition& partition) { partition.bind(call, time); });
            first.apply({}, std::vector<View>(), call);

            done += length;
            time += length;
            history.advance(length);
            std::ranges::for_each(
                partitions, [&](Partition& partition) { partition.computeDue(time, withHistory(stream)); });
        }
    }

    void setTaps(const ConstView& taps, const std::optional<Stream>& stream) {
        const auto turn = takeTurn(stream);
        if (stream) {
            first.setKernel(taps, *stream);
        } else {
            first.setKernel(taps);
        }
        for (Partition& partition : partitions) {
            partition.setTaps(taps, stream);
            partition.computeAll(time, withHistory(stream));
        }
    }

    Device device;
    FirShape filter;
    Stager stager;
    std::int64_t firstTaps; ///< How many taps `first` applies: all of them, unless there are partitions.
    std::int64_t block;     ///< The outputs of one overlap-save block.
    History history;
    std::vector<Partition> partitions;
    Convolution first;
    runtime::StreamOrder order; ///< Orders access to the history and to the partitions' results.
    Buffer nowhere;             ///< A dummy output, for a piece of which decimation keeps nothing.
    std::int64_t time = 0;      ///< How many samples of each channel have been filtered so far.
};

Fir::Fir(const Device& device, Type type, const ConstView& taps, const FirOptions& options)
    : state_(std::make_unique<State>(device, FirShape(type, taps, options))) {
    setTaps(taps);
    device.synchronize();
}

Fir::Fir(Fir&& other) noexcept = default;
Fir& Fir::operator=(Fir&& other) noexcept = default;
Fir::~Fir() = default;

Fir::State& Fir::state() const {
    if (!state_) {
        fail(ErrorCode::InvalidState, "this filter was moved from");
    }
    return *state_;
}

std::int64_t Fir::process(const ConstView& input, const View& output, const std::optional<Stream>& stream) {
    State& fir = state();
    const FirShape& filter = fir.filter;
    if (input.size() % filter.channels != 0) {
        fail(ErrorCode::InvalidArgument,
             "a chunk of {} samples cannot be shared out evenly among {} channels", input.size(),
             filter.channels);
    }
    if (const std::int64_t most = fir.spanOf(filter.sampleType); fir.hasRows() && input.size() > most) {
        fail(ErrorCode::LimitExceeded,
             "the chunk has {} samples in all its channels; the limit is {}, unless they are interleaved",
             input.size(), most);
    }
    checkView("input", input, filter.sampleType, input.size());
    const std::int64_t outputs = fir.outputLength(input.size() / filter.channels);
    fir.stager.run(
        {input}, checkedView("output", output, filter.outputType, outputs * filter.channels), stream,
        [&](const std::vector<ConstView>& from, const View& to) { fir.process(from.front(), to, stream); });
    return outputs;
}

void Fir::setTaps(const ConstView& taps, const std::optional<Stream>& stream) {
    State& fir = state();
    const FirShape& filter = fir.filter;
    const std::int64_t count = filter.taps * (filter.tapsPerChannel ? filter.channels : 1);
    if (taps.type() != filter.tapType || taps.size() != count) {
        fail(ErrorCode::InvalidArgument,
             "the new taps are {} of {}, but the filter has {} of {}; pad shorter ones with zeros",
             taps.size(), nameOf(taps.type()), count, nameOf(filter.tapType));
    }
    Stager(fir.device).run({taps}, fir.nowhere, stream, [&](const std::vector<ConstView>& from, const View&) {
        fir.setTaps(from.front(), stream);
    });
}

void Fir::reset() {
    state().history.reset();
    state().time = 0;
}

std::int64_t Fir::outputLength(std::int64_t samples) const {
    if (samples < 0 || samples > maxElements) {
        fail(ErrorCode::InvalidArgument, "a chunk cannot have {} samples", samples);
    }
    return state().outputLength(samples);
}

Type Fir::outputType() const {
    return state().filter.outputType;
}

std::vector<PlanInfo> Fir::parts() const {
    std::vector<PlanInfo> all{state().first.info()};
    std::ranges::transform(state().partitions, std::back_inserter(all), &Partition::info);
    return all;
}

} // namespace gpuconv::signal
