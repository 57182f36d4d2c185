#pragma once

#include "backend/backend.hpp"
#include "backend/vulkan/api.hpp"

namespace gpuconv::backend::vulkan {

/// The optional features that kernels may use.
struct Features {
    bool float64 = false;
    bool int64 = false;
    bool addresses = false;
    bool storage16 = false;
    bool storage8 = false;
    bool floatControls = false;
};

/// What a GPU offers, read once.
struct PhysicalDevice {
    /// Throws `DeviceUnavailable` if it is older than Vulkan 1.1.
    PhysicalDevice(const Instance& owner, VkPhysicalDevice device);

    Description describe(const Features& enabled) const;

    const VkPhysicalDeviceLimits& limits() const { return properties.limits; }
    bool isNvidia() const;
    bool isLavapipe() const;

    /// The first memory type of those in the mask `allowed` that has all of `flags`, or -1.
    int memoryType(std::uint32_t allowed, VkMemoryPropertyFlags flags) const;

    Instance instance;
    VkPhysicalDevice handle;
    Extensions extensions;
    VkPhysicalDeviceProperties properties{};
    VkPhysicalDeviceMemoryProperties memory{};
    std::vector<VkQueueFamilyProperties> families;
    Features supported;
    VkPhysicalDeviceFloatControlsProperties floatControls{}; ///< All false where it is not supported.
    std::int64_t memoryBytes = 0;                            ///< Of the heap that buffers come from.
    std::int64_t allocationBytes = 0;                        ///< The largest buffer.
};

} // namespace gpuconv::backend::vulkan
