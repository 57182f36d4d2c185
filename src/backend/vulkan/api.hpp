#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <string_view>
#include <vector>

/// Vulkan 1.1 through the loader, which is found at run time.
namespace gpuconv::backend::vulkan {

/// Loads it on the first call, or throws `DeviceUnavailable`.
PFN_vkGetInstanceProcAddr loader();

/// Throws unless `result` is success. `action` completes "Vulkan could not ...".
void check(VkResult result, std::string_view action);

/// An instance, which it does not own, and its functions.
struct Instance {
    Instance(VkInstance instance, PFN_vkGetInstanceProcAddr find);

    VkInstance handle;
    PFN_vkEnumeratePhysicalDevices enumeratePhysicalDevices;
    PFN_vkEnumerateDeviceExtensionProperties enumerateDeviceExtensionProperties;
    PFN_vkGetPhysicalDeviceProperties getProperties;
    PFN_vkGetPhysicalDeviceProperties2 getProperties2;
    PFN_vkGetPhysicalDeviceFeatures2 getFeatures2;
    PFN_vkGetPhysicalDeviceMemoryProperties getMemoryProperties;
    PFN_vkGetPhysicalDeviceQueueFamilyProperties getQueueFamilyProperties;
    PFN_vkCreateDevice createDevice;
    PFN_vkDestroyDevice destroyDevice;
    PFN_vkGetDeviceProcAddr getDeviceProcAddr;
};

/// A device's functions, which go straight to its driver.
struct DeviceApi {
    DeviceApi(const Instance& instance, VkDevice device);

    PFN_vkGetDeviceQueue getDeviceQueue;
    PFN_vkQueueSubmit queueSubmit;
    PFN_vkCreateFence createFence;
    PFN_vkDestroyFence destroyFence;
    PFN_vkResetFences resetFences;
    PFN_vkGetFenceStatus getFenceStatus;
    PFN_vkWaitForFences waitForFences;
    PFN_vkCreateSemaphore createSemaphore;
    PFN_vkDestroySemaphore destroySemaphore;

    PFN_vkCreateBuffer createBuffer;
    PFN_vkDestroyBuffer destroyBuffer;
    PFN_vkGetBufferMemoryRequirements getBufferMemoryRequirements;
    PFN_vkAllocateMemory allocateMemory;
    PFN_vkFreeMemory freeMemory;
    PFN_vkBindBufferMemory bindBufferMemory;
    PFN_vkMapMemory mapMemory;
    PFN_vkGetBufferDeviceAddress getBufferDeviceAddress; ///< Null on a device without it.

    PFN_vkCreateShaderModule createShaderModule;
    PFN_vkDestroyShaderModule destroyShaderModule;
    PFN_vkCreateDescriptorSetLayout createDescriptorSetLayout;
    PFN_vkDestroyDescriptorSetLayout destroyDescriptorSetLayout;
    PFN_vkCreatePipelineLayout createPipelineLayout;
    PFN_vkDestroyPipelineLayout destroyPipelineLayout;
    PFN_vkCreateComputePipelines createComputePipelines;
    PFN_vkDestroyPipeline destroyPipeline;

    PFN_vkCreateDescriptorPool createDescriptorPool;
    PFN_vkDestroyDescriptorPool destroyDescriptorPool;
    PFN_vkResetDescriptorPool resetDescriptorPool;
    PFN_vkAllocateDescriptorSets allocateDescriptorSets;
    PFN_vkUpdateDescriptorSets updateDescriptorSets;

    PFN_vkCreateCommandPool createCommandPool;
    PFN_vkDestroyCommandPool destroyCommandPool;
    PFN_vkAllocateCommandBuffers allocateCommandBuffers;
    PFN_vkFreeCommandBuffers freeCommandBuffers;
    PFN_vkBeginCommandBuffer beginCommandBuffer;
    PFN_vkEndCommandBuffer endCommandBuffer;
    PFN_vkCmdPipelineBarrier cmdPipelineBarrier;
    PFN_vkCmdBindPipeline cmdBindPipeline;
    PFN_vkCmdBindDescriptorSets cmdBindDescriptorSets;
    PFN_vkCmdPushConstants cmdPushConstants;
    PFN_vkCmdDispatch cmdDispatch;
    PFN_vkCmdCopyBuffer cmdCopyBuffer;
};

/// Calls one of the `vkEnumerate...` functions. The list may grow between its two calls.
template <class T, class Function, class... Args>
std::vector<T> enumerate(std::string_view action, Function function, Args... args) {
    std::vector<T> items;
    VkResult result = VK_INCOMPLETE;
    while (result == VK_INCOMPLETE) {
        std::uint32_t count = 0;
        check(function(args..., &count, nullptr), action);
        items.resize(count);
        result = function(args..., &count, items.data());
        items.resize(count);
    }
    check(result, action);
    return items;
}

/// The names in a list of extensions.
class Extensions {
public:
    explicit Extensions(std::vector<VkExtensionProperties> all) : all_(std::move(all)) {}

    bool has(std::string_view name) const;

private:
    std::vector<VkExtensionProperties> all_;
};

} // namespace gpuconv::backend::vulkan
