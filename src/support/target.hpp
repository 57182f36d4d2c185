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
    int units = 64; ///< The number of multiprocessors (SMs or compute units), which are called units here.
    int lanes = 32; ///< Threads that issue an instruction together.

    /// A unit's shared memory, which its resident work-groups divide among them.
    std::int64_t sharedBytesPerUnit = 64 << 10;

    /// A unit's first-level cache, when work-groups take all of its shared memory.
    std::int64_t leastCacheBytesPerUnit = 28 << 10;

    int registersPerUnit = 65536; ///< A unit's 32-bit registers.
    int threadsPerUnit = 2048;    ///< The most threads that can be resident on a unit.
    double bytesPerCycle = 8;     ///< One unit's share of the peak memory bandwidth.
    double float64Slowdown = 2;   ///< The time of a double operation over that of a float one.
    std::int64_t cacheBytes = 0;  ///< The size of the last-level cache; 0 if it is unknown.
    int registersPerThread = 255; ///< The device's own limit, even if `DeviceLimits::registers` is lowered.

    /// A filter's spectrum up to this size stays in the cache while other data streams through.
    std::int64_t lastingBytes = 4 << 20;

    /// The registers that the device's compiler takes for a pass, as a multiple of what NVIDIA's takes.
    double registerDemand = 1;

    /// NVIDIA's Vulkan driver makes other code of a kernel than its other drivers do, so it has its own
    /// constants in the cost model.
    bool isNvidiaVulkan = false;
};

/// What kernels can do on some devices and not on others. The planner asks these, and never the dialect.
struct TargetFeatures {
    /// Work-groups can wait for each other: one that has started keeps running, and a fence shows its stores
    /// to all the others.
    bool relays = false;

    /// A load or a store can tell the cache that its data will not be used again.
    bool cacheAdvice = false;

    /// One instruction rounds several floats to 8 or 16 bits and packs them in a word, or widens a half.
    bool packs = false;

    /// The compiler fits a thread's registers to the work-groups that are meant to share a unit.
    bool boundsRegisters = false;

    /// A kernel can reach an array by its address. Some Vulkan devices have only descriptors.
    bool addresses = true;
};

/// All that planning and printing need to know of a device.
struct Target {
    Dialect dialect = Dialect::OpenCl;
    DeviceLimits limits;

    /// How many consecutive threads have a barrier of their own, as a CUDA warp does; 0 if there is no such
    /// barrier.
    int subgroupSize = 0;
    SpeedHints speed;
    TargetFeatures features;

    /// Vulkan's `maxStorageBufferRange`: the most bytes of an array that a kernel can reach through a
    /// descriptor. It is 0 if there is no such limit. A longer array needs an address, which is a 64-bit
    /// integer.
    std::int64_t descriptorBytes = 0;

    /// The most turns that a thread may make in all its loops together. Only lavapipe has such a limit.
    double loopTurns = std::numeric_limits<double>::infinity();

    /// The most bytes that one array of a kernel may span.
    std::int64_t arrayBytes() const {
        const bool needsDescriptor = descriptorBytes > 0 && !(features.addresses && limits.int64);
        const std::int64_t bytes =
            needsDescriptor ? std::min(limits.allocationBytes, descriptorBytes) : limits.allocationBytes;
        return limits.int64 ? bytes : std::min<std::int64_t>(bytes, std::numeric_limits<std::int32_t>::max());
    }
};

} // namespace gpuconv
