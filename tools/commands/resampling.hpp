#pragma once

#include "files/array.hpp"

#include <gpuconv/device.hpp>

namespace gpuconv::cli {

/// Brings an impulse response to another sample rate, with the gain that it had at each frequency.
///
/// A band-limited impulse rings before it starts and after it ends, and cutting that off would change the
/// gain. So the new response is `margin()` taps of ringing, `taps()` that last as long as the old response,
/// and another margin.
class Resampling {
public:
    Resampling(const ArrayInfo& response, int toRate);

    std::int64_t taps() const { return taps_; }
    std::int64_t margin() const { return margin_; }
    std::int64_t length() const { return taps_ + 2 * margin_; }

    /// `response` is frames by channels. The result has its precision.
    Values apply(const Device& device, const Values& response) const;

private:
    // The new rate is up / down times the old one, in lowest terms.
    std::int64_t up_;
    std::int64_t down_;

    std::int64_t channels_;
    std::int64_t taps_;
    std::int64_t margin_;
};

} // namespace gpuconv::cli
