#pragma once

#include "device_id.hpp"
#include "plan_ahead.hpp"
#include "rig.hpp"
#include "rows.hpp"
#include "staging.hpp"

#include <gpuconv/device.hpp>

#include <optional>

namespace gpuconv::bench {

/// What is known of a row. A figure is empty if it could not be had.
struct Result {
    Row row;
    Outcome gpuconv;
    Outcome tuned;    ///< With `Effort::Measure`.
    Outcome peer;     ///< cuFFT with no callback, or the plain plan of a row with `Operations`.
    Outcome callback; ///< cuFFT with one.
    std::vector<Outcome> vkfft;
    std::vector<Outcome> cufftdx;
    std::optional<double> floorMilliseconds;
    std::optional<double> planMilliseconds;
    std::optional<double> error;
    std::optional<int> launches;
    std::optional<std::int64_t> workspaceBytes;
    double wallMilliseconds = 0; ///< All that the row took, with its data, checks and peers.

    bool failed() const { return !gpuconv.failure.empty() || !tuned.failure.empty(); }

    /// The faster of `peer` and `callback`.
    std::optional<double> peerMilliseconds() const;

    /// That time over gpuconv's.
    std::optional<double> ratio() const;
};

/// Plans a row unless it has a plan, checks and times it, and then the rig's peers. `rig` may be null.
/// Failures go into the result.
Result measure(const Row& row, std::optional<Plan> plan, const Device& device, Rig* rig, Staging& staging,
               std::optional<double> tuneSeconds);

} // namespace gpuconv::bench
