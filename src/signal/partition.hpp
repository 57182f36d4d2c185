#pragma once

#include "signal/fir_shape.hpp"
#include "signal/history.hpp"

#include <gpuconv/convolution.hpp>

namespace gpuconv::signal {

/// The taps of a filter from `period` on. They reach no sample of the next `period`, so their part of those
/// outputs can be computed ahead, once a period, and wait in a ring. The channels take turns, so that every
/// chunk has about the same work.
class Partition {
public:
    /// Each partition's period, and the first one's over the chunk. The time of a chunk is roughly in
    /// proportion to this times the number of partitions; the launches to their number.
    static constexpr std::int64_t growth = 16;

    Partition(const Device& device, const FirShape& filter, const History& history, std::int64_t period);

    void setTaps(const ConstView& taps, const std::optional<Stream>& stream);

    /// Computes ahead for the channels whose turn it is after `time` samples; or for all, after new taps.
    void computeDue(std::int64_t time, const ApplyOptions& withHistory);
    void computeAll(std::int64_t time, const ApplyOptions& withHistory);

    /// Its part of an output, at a time from 0 on, within one chunk.
    Expr at(const Sample& s, const History& history, const Expr& channel, const Expr& time) const;

    /// For a plan that calls `at`, after `time` samples.
    void bind(ApplyOptions& call, std::int64_t time) const;

    PlanInfo info() const { return convolution_.info(); }

private:
    ConvolutionSpec specOf(const History& history) const;
    Expr placeOf(const Sample& s, const Expr& time) const;
    std::int64_t firstChannelOf(std::int64_t turn) const;
    void compute(std::int64_t turn, std::int64_t time, ApplyOptions call);

    FirShape filter_;
    std::int64_t period_;
    std::int64_t perTurn_; ///< Channels.
    std::int64_t turns_;
    std::string name_;
    Array array_;
    View ring_;
    Convolution convolution_;
    std::vector<PreparedKernel> kernels_; ///< For each turn, unless the channels share their taps.
};

} // namespace gpuconv::signal
