#pragma once

#include <gpuconv/export.h>

#include <cstdint>
#include <optional>

namespace gpuconv {

/// The state of the process's one plan cache, which the one-call functions and the cached signal tools share.
struct CacheInfo {
    std::int64_t hits = 0;   ///< Calls that found their plan.
    std::int64_t misses = 0; ///< Calls that made one.
    std::int64_t plans = 0;

    /// All that it holds: the plans' kernels and tables, and the device memory that calls work in.
    std::int64_t bytes = 0;
    std::optional<std::int64_t> limit; ///< What `setCacheLimit` was given.
};

GPUCONV_API CacheInfo cacheInfo();

/// The cache drops what was used least recently to stay within so many bytes. With no limit, which is the
/// default, it takes up to an eighth of a device's memory.
GPUCONV_API void setCacheLimit(std::optional<std::int64_t> bytes);

/// Empties the cache, and frees its device memory.
GPUCONV_API void releaseCachedPlans();

/// What the process has done so far, on all devices and threads.
struct Statistics {
    std::int64_t plans = 0;   ///< Plans that were made, cached or not.
    std::int64_t kernels = 0; ///< Kernels that were compiled, or loaded from the cache on disk.

    /// The bytes of callers' host arrays that calls have copied to a device, and back.
    std::int64_t bytesToDevice = 0;
    std::int64_t bytesToHost = 0;
};

GPUCONV_API Statistics statistics();

} // namespace gpuconv
