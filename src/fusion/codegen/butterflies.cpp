#include "fusion/codegen/butterflies.hpp"

#include "fusion/codegen/memory/interior.hpp"
#include "fusion/codegen/mending.hpp"
#include "fusion/codegen/summation.hpp"

namespace gpuconv::fusion {

void Butterflies::lowerButterfly(const ThreadCoord& coord) {
    const Stage& stage = coord.stage();
    if (stage.has(Step::Sum)) {
        const Summation sum(context_);
        store(coord, {sum.of(coord, sum.outputAt(coord), Summation::Speed::Fast)});
        return;
    }
    const Values result = transformed(coord, stage.has(Step::Recall) ? recall(context_, coord) : load(coord));
    if (stage.has(Step::Keep)) {
        keep(context_, coord, result);
    } else {
        store(coord, result);
    }
}

void Butterflies::lowerJoined(const ThreadCoord& first) {
    const ThreadCoord second = first.inNextStage();
    Channels between(pass_.blockSize(second.stage()));
    for (int b = 0; b < pass_.blockSize(first.stage()); ++b) {
        const ThreadCoord coord = first.inBlock(builder_.integer(b));
        const Values values = transformed(coord, load(coord, b));
        for (std::size_t k = 0; k < between.size(); ++k) {
            between[k].push_back(values[k]);
        }
    }
    for (int k = 0; k < std::ssize(between); ++k) {
        const ThreadCoord coord = second.inBlock(builder_.integer(k));
        store(coord, transformed(coord, between[k]), k);
    }
}

Values Butterflies::transformed(const ThreadCoord& coord, Values values) {
    const Stage& stage = coord.stage();
    if (&stage == &pass_.stages.front() && pass_.source.isSpectral) {
        scale(values);
    }
    Values result = stage.has(Step::Forward) ? forward(coord, values) : inverse(coord, values);
    if (&stage == &pass_.stages.back() && pass_.sink.isSpectral) {
        scale(result);
    }
    return result;
}

Channels Butterflies::start(const ThreadCoord& coord) {
    Channels bins(pass_.inputs());
    for (int i = 0; i < pass_.inputs(); ++i) {
        bins[i] = forward(coord, load(coord.inChannels(i, 0), i));
    }
    return bins;
}

Channels Butterflies::product(const ThreadCoord& coord, const Channels& bins) {
    return pass_.bins.operand.function ? mapBins(context_, coord, bins)
                                       : multiplyAdd(context_, coord, bins, zeros());
}

void Butterflies::finish(const ThreadCoord& coord, Channels bins) {
    for (int o = 0; o < pass_.outputs() && !pass_.sink.isDropped(); ++o) {
        scale(bins[o]);
        store(coord.inChannels(0, o), inverse(coord, bins[o]), o);
    }
}

void Butterflies::scale(Values& bins) {
    for (fft::Complex& bin : bins) {
        bin = context_.scaled(bin, pass_.scale, pass_.callScales);
    }
}

Channels Butterflies::zeros() {
    Channels channels(pass_.outputs(), Values(middle_.butterfly.bins(), context_.constant(0)));
    return channels;
}

PerBin<Accumulator> Butterflies::accumulators() {
    const auto kind = pass_.compensatesSum() ? Accumulator::Kind::Compensated : Accumulator::Kind::Plain;
    return perBin<Accumulator>(pass_.outputs(), middle_.butterfly.bins(),
                               [&] { return Accumulator(builder_, context_.scalar(), kind); });
}

Values Butterflies::load(const ThreadCoord& coord, int channel) {
    const Stage& stage = coord.stage();
    const int count = stage.has(Step::Forward) ? stage.butterfly.radix : stage.butterfly.bins();
    if (&stage != &pass_.stages.front()) {
        return tile_.load(coord, channel);
    }
    if (pass_.sink.marksAbsent) {
        return {markedTap(context_, coord)};
    }
    totals_.provide(coord, context_.round);
    return loadSegment(context_, pass_.source, coord, count);
}

void Butterflies::store(const ThreadCoord& coord, const Values& values, int channel) {
    if (&coord.stage() != &pass_.stages.back()) {
        tile_.store(coord, channel, values);
    } else if (pass_.holdsResults()) {
        mendHeld(context_, coord, values, held[context_.round.instruction().integer][channel]);
    } else if (pass_.mends()) {
        storeMended(context_, coord, values);
    } else {
        storeSegment(context_, pass_.sink, coord, values);
    }
}

Values Butterflies::forward(const ThreadCoord& coord, const Values& samples) {
    return fft::forward(coord.stage().butterfly, samples, twiddlesAt(coord));
}

Values Butterflies::inverse(const ThreadCoord& coord, const Values& bins) {
    return fft::inverse(coord.stage().butterfly, bins, twiddlesAt(coord));
}

fft::Twiddles Butterflies::twiddlesAt(const ThreadCoord& coord) {
    const Stage& stage = coord.stage();
    const std::int64_t stride = pass_.digits[stage.digit].weight;
    return stride == 1 || stage.butterfly.radix == 1
               ? fft::Twiddles()
               : context_.twiddles.twiddles(context_.kernel.table(), stage.butterfly, stride,
                                            coord.twiddleOffset());
}

} // namespace gpuconv::fusion
