#pragma once

#include "distributed/network.hpp"

#include <gpuconv/error.hpp>

#include <functional>
#include <optional>

namespace gpuconv::distributed {

/// Makes the ranks fail together. One that has failed skips its own work, but goes on with every collective
/// call, so that none waits for it in vain.
class GPUCONV_API ErrorConsensus {
public:
    explicit ErrorConsensus(Network& network) : network_(network) {}

    /// Work that calls nothing collective. What it throws is kept.
    void attempt(const std::function<void()>& work);

    /// Collective. Throws what the lowest rank that failed has kept.
    void agree();

    void together(const std::function<void()>& work) {
        attempt(work);
        agree();
    }

private:
    Network& network_;
    std::optional<Error> failure_;
};

} // namespace gpuconv::distributed
