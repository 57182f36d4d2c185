#include "signal/partition.hpp"

#include "support/integers.hpp"

#include <algorithm>

namespace gpuconv::signal {
namespace {

/// The most turns that the channels are split into. More would make each launch too small to fill a device.
constexpr std::int64_t mostTurns = 32;

} // namespace

Partition::Partition(const Device& device, const FirShape& filter, const History& history,
                     std::int64_t period)
    : filter_(filter), period_(period),
      perTurn_(ceilDivide(filter.channels, std::min(period / filter.chunk, mostTurns))),
      turns_(ceilDivide(filter.channels, perTurn_)), name_("ahead" + std::to_string(period)),
      array_(name_, filter.sumType, {filter.channels, period}),
      ring_(Buffer(device, filter.sumType, cappedProduct(filter.channels, period))),
      convolution_(device, specOf(history)), filters_{convolution_.kernel()} {
    const ConvolutionSpec spec = specOf(history);
    while (filter.tapsPerChannel && std::ssize(filters_) < turns_) {
        filters_.emplace_back(device, spec);
    }
}

ConvolutionSpec Partition::specOf(const History& history) const {
    const std::int64_t taps = std::min(filter_.taps, growth * period_) - period_;
    const std::int64_t samples = period_ + taps - 1;
    const auto channel = [this](const Sample& s) {
        return s.count("channel", filter_.channels - perTurn_) + s.index(0);
    };
    return filter_.convolution({perTurn_, samples}, taps)
        .onLoad([=, past = history](const Sample& s) { return past.at(s, channel(s), s.index(1) - samples); })
        .onStore([=, this](const Sample& s) {
            s.scatter(array_, {channel(s), placeOf(s, s.index(1))}, s.value());
        });
}

Expr Partition::placeOf(const Sample& s, const Expr& time) const {
    return (s.count(name_, period_ - 1) + time) % period_;
}

/// Every turn has `perTurn_` channels, so the last one may repeat some channels of the turn before.
std::int64_t Partition::firstChannelOf(std::int64_t turn) const {
    return std::min(turn * perTurn_, filter_.channels - perTurn_);
}

void Partition::setTaps(const ConstView& taps, const std::optional<Stream>& stream) {
    for (std::int64_t turn = 0; turn < std::ssize(filters_); ++turn) {
        const ConstView own = filter_.tapsFrom(taps, firstChannelOf(turn), period_);
        if (stream) {
            filters_[turn].setTaps(own, *stream);
        } else {
            filters_[turn].setTaps(own);
        }
    }
}

void Partition::compute(std::int64_t turn, std::int64_t time, ApplyOptions call) {
    bind(call, time);
    call.parameter("channel", static_cast<double>(firstChannelOf(turn)));
    convolution_.setKernel(filters_[turn % filters_.size()]).apply({}, std::vector<View>(), call);
}

void Partition::computeDue(std::int64_t time, const ApplyOptions& withHistory) {
    const std::int64_t between = period_ / filter_.chunk / turns_ * filter_.chunk;
    if (const std::int64_t phase = time % period_; phase % between == 0 && phase / between < turns_) {
        compute(phase / between, time, withHistory);
    }
}

void Partition::computeAll(std::int64_t time, const ApplyOptions& withHistory) {
    for (std::int64_t turn = 0; turn < turns_; ++turn) {
        compute(turn, time, withHistory);
    }
}

/// During the signal's first period the ring is not read: the contribution is 0, and some channels have not
/// had their turn yet.
Expr Partition::at(const Sample& s, const History& history, const Expr& channel, const Expr& time) const {
    return s.gather(array_, {channel, placeOf(s, time)}, history.held(s) >= period_);
}

void Partition::bind(ApplyOptions& call, std::int64_t time) const {
    call.array(name_, ring_).parameter(name_, static_cast<double>(time % period_));
}

} // namespace gpuconv::signal
