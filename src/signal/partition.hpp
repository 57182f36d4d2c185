#pragma once

#include "signal/fir_shape.hpp"
#include "signal/history.hpp"

#include <gpuconv/convolution.hpp>

namespace gpuconv::signal {

/// One range of the taps of a partitioned `Fir`: those from `period` up to `growth * period`, or to the
/// filter's end. These taps reach back at least `period` samples, so their contribution to the next `period`
/// outputs depends only on the history. It is computed ahead, once a period, and waits in a ring buffer.
///
/// The channels are split into groups, called turns, which are computed after different chunks of the period,
/// so that every chunk has about the same work.
class Partition {
public:
    /// The ratio of each partition's period to the one before, and of the first period to the chunk. With a
    /// chunk of 256, the partitions start at taps 4096, 65536 and so on. The time that a chunk takes is
    /// roughly proportional to `growth` times the number of partitions, and its launches to the number of
    /// partitions.
    static constexpr std::int64_t growth = 16;

    Partition(const Device& device, const FirShape& filter, const History& history, std::int64_t period);

    /// Takes this partition's range from `taps`, which holds the whole filter.
    void setTaps(const ConstView& taps, const std::optional<Stream>& stream);

    /// Computes the next period ahead for the channels whose turn it is, if any, now that `time` samples have
    /// been filtered. `withHistory` must have the history bound.
    void computeDue(std::int64_t time, const ApplyOptions& withHistory);

    /// Computes the next period ahead for all channels, as is needed after the taps have changed.
    void computeAll(std::int64_t time, const ApplyOptions& withHistory);

    /// Loads this partition's contribution to a channel's output. `time` counts from the start of the piece
    /// that is being filtered, and must stay within one chunk.
    Expr at(const Sample& s, const History& history, const Expr& channel, const Expr& time) const;

    /// Binds the ring and its position for a call of a plan whose operations use `at`, when `time` samples
    /// have been filtered.
    void bind(ApplyOptions& call, std::int64_t time) const;

    PlanInfo info() const { return convolution_.info(); }

private:
    ConvolutionSpec specOf(const History& history) const;
    Expr placeOf(const Sample& s, const Expr& time) const;
    std::int64_t firstChannelOf(std::int64_t turn) const;
    void compute(std::int64_t turn, std::int64_t time, ApplyOptions call);

    FirShape filter_;
    std::int64_t period_;
    std::int64_t perTurn_; ///< The channels in one turn.
    std::int64_t turns_;
    std::string name_; ///< Names both the ring's array and the parameter that holds the position in it.
    Array array_;
    View ring_;
    Convolution convolution_;

    /// The prepared taps of each turn; or a single entry, if the channels share their taps.
    std::vector<PreparedKernel> filters_;
};

} // namespace gpuconv::signal
