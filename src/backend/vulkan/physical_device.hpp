#pragma once

#include "backend/backend.hpp"
#include "backend/vulkan/api.hpp"

namespace gpuconv::backend::vulkan {

/// lavapipe silently leaves every loop once a thread has run this many iterations, counted over all loops
/// together.
inline constexpr double lavapipeTurns = 65535;

/// The optional features that kernels may use.
struct Features {
    bool float64 = false;
    bool int64 = false;
    bool addresses = false; ///< `bufferDeviceAddress`, for arrays too long for a descriptor.
    bool storage16 = false; ///< `storageBuffer16BitAccess`.
    bool storage8 = false;  ///< `storageBuffer8BitAccess`.

    /// `VK_KHR_shader_float_controls`, to keep signed zeros, infinities and NaNs.
    bool floatControls = false;
};

/// The properties, features and memory of a `VkPhysicalDevice`, which the constructor reads once.
struct PhysicalDevice {
    /// Throws `DeviceUnavailable` if the device does not support Vulkan 1.1.
    PhysicalDevice(const Instance& owner, VkPhysicalDevice device);

    /// Describes the device as the planner should see it when only the features in `enabled` may be used.
    Description describe(const Features& enabled, std::uint32_t family) const;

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

    /// All false unless `supported.floatControls` is set.
    VkPhysicalDeviceFloatControlsProperties floatControls{};

    std::int64_t memoryBytes = 0;     ///< The size of the device-local heap that storage buffers come from.
    std::int64_t allocationBytes = 0; ///< The size of the largest buffer that can be allocated.
};

} // namespace gpuconv::backend::vulkan
