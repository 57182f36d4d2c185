#pragma once

#include "distributed/network.hpp"

#include <gpuconv/error.hpp>

#include <functional>
#include <optional>

namespace gpuconv::distributed {

/// Makes the ranks fail together. A rank that has failed skips its own work, but goes on with every
/// collective call, so that no other rank waits for it in vain.
class GPUCONV_API ErrorConsensus {
public:
    explicit ErrorConsensus(Network& network) : network_(network) {}

    /// Runs `work`, which must call nothing collective, and keeps what it throws for `agree`. If a failure is
    /// already kept, it skips the work.
    void attempt(const std::function<void()>& work);

    /// If any rank has kept a failure, throws that of the lowest such rank on all ranks. It is collective.
    void agree();

    /// Runs `work`, and throws on all ranks if it threw on any. It is collective.
    void together(const std::function<void()>& work) {
        attempt(work);
        agree();
    }

private:
    Network& network_;
    std::optional<Error> failure_;
};

} // namespace gpuconv::distributed
