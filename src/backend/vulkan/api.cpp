#include "backend/vulkan/api.hpp"

#include "support/fail.hpp"
#include "support/system.hpp"

#include <algorithm>

namespace gpuconv::backend::vulkan {

namespace {

/// The library files to try on macOS, which searches none of the folders that Homebrew, MacPorts and the
/// Vulkan SDK install to. MoltenVK comes last, since it also works without a loader.
std::vector<std::filesystem::path> libraryFilesOnMacOs() {
    std::vector<std::filesystem::path> prefixes;
    for (const char* variable : {"VULKAN_SDK", "CONDA_PREFIX", "HOMEBREW_PREFIX"}) {
        if (const auto prefix = environmentVariable(variable)) {
            prefixes.emplace_back(*prefix);
        }
    }
    prefixes.insert(prefixes.end(), {"/opt/homebrew", "/usr/local", "/opt/local"});

    std::vector<std::filesystem::path> files;
    for (const char* name : {"libvulkan.1.dylib", "libMoltenVK.dylib"}) {
        files.emplace_back(name);
        for (const std::filesystem::path& prefix : prefixes) {
            files.push_back(prefix / "lib" / name);
        }
    }
    return files;
}

std::vector<std::filesystem::path> libraryFiles() {
    switch (operatingSystem()) {
        case OperatingSystem::Windows: return {"vulkan-1.dll"};
        case OperatingSystem::MacOs: return libraryFilesOnMacOs();
        case OperatingSystem::Linux: break;
    }
    return {"libvulkan.so.1"};
}

/// Returns a callable `bind(function, name)`, which sets a function pointer through `find`, one of the
/// `vkGet...ProcAddr` functions. It throws `DeviceUnavailable` if the function is missing.
template <class Find, class Handle>
auto binder(Find find, Handle handle) {
    return [=]<class Function>(Function*& function, const char* name) {
        function = reinterpret_cast<Function*>(find(handle, name));
        if (function == nullptr) {
            fail(ErrorCode::DeviceUnavailable, "Vulkan has no {}; gpuconv needs version 1.1", name);
        }
    };
}

/// Describes a result, which Vulkan has no function for. Only the results that a correct program can meet are
/// listed.
std::string_view explain(VkResult result) {
    switch (result) {
        case VK_ERROR_OUT_OF_HOST_MEMORY: return "out of host memory";
        case VK_ERROR_OUT_OF_DEVICE_MEMORY: return "out of device memory";
        case VK_ERROR_TOO_MANY_OBJECTS: return "there are too many objects";
        case VK_ERROR_MEMORY_MAP_FAILED: return "the memory cannot be mapped";
        case VK_ERROR_INITIALIZATION_FAILED: return "initialisation failed";
        case VK_ERROR_INCOMPATIBLE_DRIVER: return "there is no compatible driver";
        case VK_ERROR_DEVICE_LOST:
            return "the device was lost; release all that refers to it, and open it again";
        default: return "the driver refused";
    }
}

} // namespace

PFN_vkGetInstanceProcAddr loader() {
    static const PFN_vkGetInstanceProcAddr entry = [] {
        PFN_vkGetInstanceProcAddr found = nullptr;
        SharedLibrary("the Vulkan loader", libraryFiles()).bind(found, "vkGetInstanceProcAddr");
        return found;
    }();
    return entry;
}

void check(VkResult result, std::string_view action) {
    if (result != VK_SUCCESS) {
        const bool outOfMemory = result == VK_ERROR_OUT_OF_HOST_MEMORY ||
                                 result == VK_ERROR_OUT_OF_DEVICE_MEMORY ||
                                 result == VK_ERROR_TOO_MANY_OBJECTS;
        fail(outOfMemory ? ErrorCode::OutOfMemory : ErrorCode::DriverFailed,
             "Vulkan could not {}: {} (error {})", action, explain(result), static_cast<int>(result));
    }
}

Instance::Instance(VkInstance instance, PFN_vkGetInstanceProcAddr find) : handle(instance) {
    const auto bind = binder(find, instance);
    bind(enumeratePhysicalDevices, "vkEnumeratePhysicalDevices");
    bind(enumerateDeviceExtensionProperties, "vkEnumerateDeviceExtensionProperties");
    bind(getProperties, "vkGetPhysicalDeviceProperties");
    bind(getProperties2, "vkGetPhysicalDeviceProperties2");
    bind(getFeatures2, "vkGetPhysicalDeviceFeatures2");
    bind(getMemoryProperties, "vkGetPhysicalDeviceMemoryProperties");
    bind(getQueueFamilyProperties, "vkGetPhysicalDeviceQueueFamilyProperties");
    bind(createDevice, "vkCreateDevice");
    bind(destroyDevice, "vkDestroyDevice");
    bind(getDeviceProcAddr, "vkGetDeviceProcAddr");
}

DeviceApi::DeviceApi(const Instance& instance, VkDevice device) {
    const auto bind = binder(instance.getDeviceProcAddr, device);
    bind(getDeviceQueue, "vkGetDeviceQueue");
    bind(queueSubmit, "vkQueueSubmit");
    bind(createFence, "vkCreateFence");
    bind(destroyFence, "vkDestroyFence");
    bind(resetFences, "vkResetFences");
    bind(getFenceStatus, "vkGetFenceStatus");
    bind(waitForFences, "vkWaitForFences");
    bind(createSemaphore, "vkCreateSemaphore");
    bind(destroySemaphore, "vkDestroySemaphore");

    bind(createBuffer, "vkCreateBuffer");
    bind(destroyBuffer, "vkDestroyBuffer");
    bind(getBufferMemoryRequirements, "vkGetBufferMemoryRequirements");
    bind(allocateMemory, "vkAllocateMemory");
    bind(freeMemory, "vkFreeMemory");
    bind(bindBufferMemory, "vkBindBufferMemory");
    bind(mapMemory, "vkMapMemory");

    bind(createShaderModule, "vkCreateShaderModule");
    bind(destroyShaderModule, "vkDestroyShaderModule");
    bind(createDescriptorSetLayout, "vkCreateDescriptorSetLayout");
    bind(destroyDescriptorSetLayout, "vkDestroyDescriptorSetLayout");
    bind(createPipelineLayout, "vkCreatePipelineLayout");
    bind(destroyPipelineLayout, "vkDestroyPipelineLayout");
    bind(createComputePipelines, "vkCreateComputePipelines");
    bind(destroyPipeline, "vkDestroyPipeline");

    bind(createDescriptorPool, "vkCreateDescriptorPool");
    bind(destroyDescriptorPool, "vkDestroyDescriptorPool");
    bind(resetDescriptorPool, "vkResetDescriptorPool");
    bind(allocateDescriptorSets, "vkAllocateDescriptorSets");
    bind(updateDescriptorSets, "vkUpdateDescriptorSets");

    bind(createCommandPool, "vkCreateCommandPool");
    bind(destroyCommandPool, "vkDestroyCommandPool");
    bind(allocateCommandBuffers, "vkAllocateCommandBuffers");
    bind(freeCommandBuffers, "vkFreeCommandBuffers");
    bind(beginCommandBuffer, "vkBeginCommandBuffer");
    bind(endCommandBuffer, "vkEndCommandBuffer");
    bind(cmdPipelineBarrier, "vkCmdPipelineBarrier");
    bind(cmdBindPipeline, "vkCmdBindPipeline");
    bind(cmdBindDescriptorSets, "vkCmdBindDescriptorSets");
    bind(cmdPushConstants, "vkCmdPushConstants");
    bind(cmdDispatch, "vkCmdDispatch");
    bind(cmdCopyBuffer, "vkCmdCopyBuffer");

    // `vkGetBufferDeviceAddress` is optional. It comes from an extension, with a KHR suffix, or from Vulkan
    // 1.2.
    const PFN_vkVoidFunction fromExtension =
        instance.getDeviceProcAddr(device, "vkGetBufferDeviceAddressKHR");
    getBufferDeviceAddress = reinterpret_cast<PFN_vkGetBufferDeviceAddress>(
        fromExtension != nullptr ? fromExtension
                                 : instance.getDeviceProcAddr(device, "vkGetBufferDeviceAddress"));
}

bool Extensions::has(std::string_view name) const {
    return std::ranges::any_of(all_,
                               [&](const VkExtensionProperties& one) { return name == one.extensionName; });
}

} // namespace gpuconv::backend::vulkan
