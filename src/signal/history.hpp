#pragma once

#include <gpuconv/apply_options.hpp>
#include <gpuconv/buffer.hpp>
#include <gpuconv/operation.hpp>

namespace gpuconv::signal {

/// The latest samples of each channel of a stream, in a ring. It has room for a launch to add new ones while
/// it reads the old.
class History {
public:
    /// It keeps `depth` samples, and takes at most `piece` at a time.
    History(const Device& device, Type type, std::int64_t channels, std::int64_t depth, std::int64_t piece);

    /// The sample at a time from -depth to -1, where the next is 0. It is 0 at other times, and before the
    /// stream.
    Expr at(const Sample& s, const Expr& channel, const Expr& time) const;

    /// Keeps the sample at a time from 0 on, of `length` new ones, if it is among the last `depth` of them.
    void keep(const Sample& s, const Expr& channel, const Expr& time, const Expr& length,
              const std::function<Expr(const Expr& isKept)>& sample) const;

    /// The samples that the stream has had, up to `depth`.
    Expr held(const Sample& s) const { return s.count("held", depth_); }

    /// For a plan that calls `at`.
    void bind(ApplyOptions& call) const;

    /// After the launch that keeps so many.
    void advance(std::int64_t length);

    void reset() { held_ = 0; }

private:
    Expr cursor(const Sample& s) const { return s.count("cursor", size_ - 1); }

    std::int64_t depth_;
    std::int64_t size_;
    Array array_;
    View ring_;
    std::int64_t cursor_ = 0; ///< Where the next sample goes.
    std::int64_t held_ = 0;
};

} // namespace gpuconv::signal
