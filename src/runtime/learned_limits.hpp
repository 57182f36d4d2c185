#pragma once

#include "backend/backend.hpp"

#include <algorithm>
#include <limits>
#include <mutex>

namespace gpuconv::runtime {

/// The lowest numbers that a device's driver has given when it rejected kernels. Safe to use from many
/// threads.
class LearnedLimits {
public:
    /// A number that no kernel could meet teaches nothing about the others, and is left out.
    void learn(const backend::Allowance& allowance) {
        const std::scoped_lock lock(mutex_);
        if (allowance.threads && *allowance.threads > 0) {
            threads_ = std::min(threads_, *allowance.threads);
        }
        if (allowance.sharedBytes && *allowance.sharedBytes >= 0) {
            sharedBytes_ = std::min(sharedBytes_, *allowance.sharedBytes);
        }
    }

    DeviceLimits appliedTo(DeviceLimits limits) const {
        const std::scoped_lock lock(mutex_);
        limits.threads = std::min(limits.threads, threads_);
        limits.sharedBytes = std::min(limits.sharedBytes, sharedBytes_);
        return limits;
    }

private:
    mutable std::mutex mutex_;
    std::int64_t threads_ = std::numeric_limits<std::int64_t>::max();
    std::int64_t sharedBytes_ = std::numeric_limits<std::int64_t>::max();
};

} // namespace gpuconv::runtime
