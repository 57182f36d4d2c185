#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <string_view>
#include <vector>

/// Vulkan 1.1 through the loader, which is found at run time.
namespace gpuconv::backend::vulkan {

/// Returns the entry point of the Vulkan loader. The first call loads the library, or throws
/// `DeviceUnavailable`.
PFN_vkGetInstanceProcAddr loader();

/// Throws unless `result` is success. `action` completes "Vulkan could not ...".
void check(VkResult result, std::string_view action);

/// The handle and the functions of a Vulkan instance. This struct does not own the instance.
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

/// The functions of a logical device. They call its driver directly, bypassing the loader's dispatch.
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

    /// Null on a device without buffer device addresses.
    PFN_vkGetBufferDeviceAddress getBufferDeviceAddress;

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

/// Calls one of the `vkEnumerate...` functions, first for the count and then for the items. It starts again
/// if the list grows between the two calls.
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

/// A list of extensions that can be searched by name.
class Extensions {
public:
    explicit Extensions(std::vector<VkExtensionProperties> all) : all_(std::move(all)) {}

    bool has(std::string_view name) const;

private:
    std::vector<VkExtensionProperties> all_;
};

} // namespace gpuconv::backend::vulkan
