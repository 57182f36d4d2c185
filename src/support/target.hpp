#pragma once

#include <gpuconv/device.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>

namespace gpuconv {

/// The language that a device compiles.
enum class Dialect { Cuda, Hip, OpenCl, Vulkan };

/// What the cost model knows of a device. A wrong figure costs speed, never correctness. The defaults are a
/// middling GPU, for drivers that do not tell.
struct SpeedHints {
    int units = 64;                             ///< Multiprocessors.
    int lanes = 32;                             ///< Threads that issue an instruction together.
    std::int64_t sharedBytesPerUnit = 64 << 10; ///< Shared among a unit's resident work-groups.
    int registersPerUnit = 65536;
    int threadsPerUnit = 2048;
    double bytesPerCycle = 8;     ///< Peak memory bandwidth, for one unit.
    double float64Slowdown = 2;   ///< The time of a double operation over that of a float one.
    std::int64_t cacheBytes = 0;  ///< Of the last level, if it is known.
    int registersPerThread = 255; ///< The device's own limit, before anything lowers it.
    double registerDemand =
        1; ///< The registers that its compiler takes for a pass, over those that NVIDIA's takes.
};

/// What kernels can do on some devices and not on others. The planner asks these, and never the dialect.
struct TargetFeatures {
    /// Work-groups can wait for each other: one that has started keeps running, and a fence shows its stores
    /// to all the others.
    bool relays = false;

    /// A load or a store can tell the cache that its data will not be used again.
    bool cacheAdvice = false;

    /// A kernel can reach an array by its address. Some Vulkan devices have only descriptors.
    bool addresses = true;
};

/// All that planning and printing need to know of a device.
struct Target {
    Dialect dialect = Dialect::OpenCl;
    DeviceLimits limits;
    int subgroupSize = 0; ///< Consecutive threads that have a barrier of their own; 0 if there is none.
    SpeedHints speed;
    TargetFeatures features;

    /// Vulkan's storage range: the bytes of an array that a kernel reaches through a descriptor; or 0 if
    /// there is no such limit. A longer array needs an address, which is a 64-bit integer.
    std::int64_t descriptorBytes = 0;

    /// The most bytes that one array of a kernel may span.
    std::int64_t arrayBytes() const {
        const bool needsDescriptor = descriptorBytes > 0 && !(features.addresses && limits.int64);
        const std::int64_t bytes =
            needsDescriptor ? std::min(limits.allocationBytes, descriptorBytes) : limits.allocationBytes;
        return limits.int64 ? bytes : std::min<std::int64_t>(bytes, std::numeric_limits<std::int32_t>::max());
    }
};

} // namespace gpuconv
