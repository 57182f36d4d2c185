#pragma once

#include "peers.hpp"
#include "rows.hpp"

#include <gpuconv/device.hpp>

#include <memory>
#include <span>

namespace gpuconv::bench {

/// VkFFT on the device under test, through the same API. It runs in processes of its own, so that a crash or
/// a hang costs one variant of one row.
class Vkfft {
public:
    virtual ~Vkfft() = default;

    /// Checks and times each variant. There is none if the row has no such peer.
    virtual std::vector<Outcome> time(const Row& row) = 0;
};

/// Compiles every variant of the rows in so many processes. A variant gets `seconds` for that, and as long
/// again for its timing. It throws if this build has no VkFFT for the device's back end.
std::unique_ptr<Vkfft> openVkfft(std::span<const Row> rows, const Device& device, unsigned processes,
                                 unsigned seconds);

} // namespace gpuconv::bench
