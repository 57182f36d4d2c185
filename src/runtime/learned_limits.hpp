#pragma once

#include "backend/backend.hpp"

#include <algorithm>
#include <limits>
#include <mutex>

namespace gpuconv::runtime {

/// The lowest limits on threads and shared memory that a device's driver has reported when it rejected
/// kernels. They may be below the device's stated limits. Safe to use from many threads.
class LearnedLimits {
public:
    /// Takes in the limits from one rejection. A limit that no kernel could meet, such as 0 threads, says
    /// nothing about other kernels and is ignored.
    void learn(const backend::Allowance& allowance) {
        const std::scoped_lock lock(mutex_);
        if (allowance.threads && *allowance.threads > 0) {
            threads_ = std::min(threads_, *allowance.threads);
        }
        if (allowance.sharedBytes && *allowance.sharedBytes >= 0) {
            sharedBytes_ = std::min(sharedBytes_, *allowance.sharedBytes);
        }
    }

    /// `limits`, lowered to what has been learned.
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
