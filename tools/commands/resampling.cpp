#include "commands/resampling.hpp"

#include "commands/views.hpp"
#include "support/refuse.hpp"
#include "support/shapes.hpp"

#include <gpuconv/signal/transforms.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace gpuconv::cli {
namespace {

/// The gain is kept up to this share of the band that both rates have, and then falls smoothly to zero.
constexpr double keptBand = 0.95;

/// After so many samples at the lower rate, the ringing of that fall is under 1e-5 of its impulse.
constexpr std::int64_t ringingSamples = 256;

constexpr std::int64_t mostResampled = 1 << 28;

std::int64_t dividedUp(std::int64_t count, std::int64_t divisor) {
    return count / divisor + (count % divisor != 0 ? 1 : 0);
}

} // namespace

Resampling::Resampling(const ArrayInfo& response, int toRate)
    : up_(toRate / std::gcd(toRate, response.sampleRate)),
      down_(response.sampleRate / std::gcd(toRate, response.sampleRate)), channels_(response.channels()),
      taps_(dividedUp(productOf({response.shape.front(), up_}), down_)),
      margin_(dividedUp(ringingSamples * std::max(up_, down_), down_)) {
    if (productOf({dividedUp(length(), up_), std::max(up_, down_), channels_}) > mostResampled) {
        refuse("to resample the kernel from {} Hz to the input's {} Hz would take more than {} samples",
               response.sampleRate, toRate, mostResampled);
    }
}

Values Resampling::apply(const Device& device, const Values& response) const {
    // The library resamples one period of a signal. Zeros make that long enough for both margins, and a whole
    // number of samples at both rates.
    const std::int64_t periods = dividedUp(length(), up_);
    const std::int64_t from = periods * down_;
    const std::int64_t to = periods * up_;
    Values padded = response;
    padded.resize(from * channels_);

    // Resampling keeps the height of the samples, so with more taps a second each must weigh less.
    const double weight = static_cast<double>(down_) / static_cast<double>(up_);
    const double bandEdge = static_cast<double>(std::min(from, to)) / 2;
    std::vector<double> gains(from);
    for (std::int64_t bin = 0; bin < from; ++bin) {
        const double share = static_cast<double>(std::min(bin, from - bin)) / bandEdge;
        const double fall = std::clamp((share - keptBand) / (1 - keptBand), 0.0, 1.0);
        gains[bin] = weight * (1 + std::cos(std::numbers::pi * fall)) / 2;
    }

    const ArrayInfo real;
    Values period(response.precision(), to * channels_);
    signal::resample(device, elementType(real, response.precision()), {from, channels_}, to,
                     {.window = std::move(gains), .axis = 0})
        .apply(viewOf(padded, real), viewOf(period, real));

    // The ringing before the start has wrapped round to the end of the period.
    Values resampled(response.precision(), 0);
    resampled.append(period, (to - margin_) * channels_, margin_ * channels_);
    resampled.append(period, 0, (taps_ + margin_) * channels_);
    return resampled;
}

} // namespace gpuconv::cli
