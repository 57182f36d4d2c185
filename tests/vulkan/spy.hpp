#pragma once

#include <gpuconv/interop/vulkan.hpp>

#include <vulkan/vulkan_core.h>

#include <atomic>
#include <limits>
#include <string>
#include <string_view>
#include <utility>

namespace gpuconv::test {

/// Stands between gpuconv and the real driver, to lower its limits, make it fail and note what it is asked.
/// There is one at a time, and it must outlive its device.
class Spy {
public:
    Spy() { self = this; }
    Spy(const Spy&) = delete;
    Spy& operator=(const Spy&) = delete;
    ~Spy() { self = nullptr; }

    Device device(vulkan::DeviceHandles handles) const {
        handles.getInstanceProcAddr = findForInstance;
        return vulkan::device(handles);
    }

    /// The least `maxStorageBufferRange` that Vulkan allows, which the device then reports.
    static constexpr std::uint32_t storageRange = 1 << 27;

    std::uint32_t groupsPerDispatch = 65535;
    std::uint32_t buffersPerKernel = 16;
    std::uint32_t pushBytes = 128;
    int mostAllocations = std::numeric_limits<int>::max();
    std::atomic<int> pipelinesToRefuse = 0;
    bool isBusy = false; ///< No work is seen to finish until it is waited for.
    bool isLost = false;

    int allocations = 0;              ///< Those that are live.
    std::atomic<int> objectsMade = 0; ///< Allocations, pipelines and descriptor pools, live or not.

    /// D is a dispatch and C a copy. The barriers are A, from all commands to a dispatch; B, from all
    /// commands to a copy; S, between dispatches; and H, from a copy to the host. Any other is a question
    /// mark.
    std::string commands;

private:
    /// One side of a barrier: stages and accesses.
    using Scope = std::pair<VkPipelineStageFlags, VkAccessFlags>;

    static char letterOf(Scope from, Scope to) {
        const Scope allWrites{VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT};
        const Scope shaderWrites{VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT};
        const Scope copyWrites{VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT};
        const Scope shader{shaderWrites.first, shaderWrites.second | VK_ACCESS_SHADER_READ_BIT};
        const Scope copy{copyWrites.first, copyWrites.second | VK_ACCESS_TRANSFER_READ_BIT};
        const Scope host{VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT};

        if (from == allWrites && (to == shader || to == copy)) {
            return to == shader ? 'A' : 'B';
        }
        if (from == shaderWrites && to == shader) {
            return 'S';
        }
        return from == copyWrites && to == host ? 'H' : '?';
    }

    static VKAPI_ATTR void VKAPI_CALL getProperties(VkPhysicalDevice device,
                                                    VkPhysicalDeviceProperties* properties) {
        vkGetPhysicalDeviceProperties(device, properties);
        properties->limits.maxStorageBufferRange = storageRange;
        properties->limits.maxComputeWorkGroupCount[0] = self->groupsPerDispatch;
        properties->limits.maxPerStageDescriptorStorageBuffers = self->buffersPerKernel;
        properties->limits.maxPushConstantsSize = self->pushBytes;
    }

    static VKAPI_ATTR VkResult VKAPI_CALL allocate(VkDevice device, const VkMemoryAllocateInfo* info,
                                                   const VkAllocationCallbacks* allocator,
                                                   VkDeviceMemory* memory) {
        if (self->allocations >= self->mostAllocations) {
            return VK_ERROR_OUT_OF_DEVICE_MEMORY;
        }
        ++self->allocations;
        ++self->objectsMade;
        return vkAllocateMemory(device, info, allocator, memory);
    }

    static VKAPI_ATTR void VKAPI_CALL release(VkDevice device, VkDeviceMemory memory,
                                              const VkAllocationCallbacks* allocator) {
        --self->allocations;
        vkFreeMemory(device, memory, allocator);
    }

    static VKAPI_ATTR VkResult VKAPI_CALL createPipelines(VkDevice device, VkPipelineCache cache,
                                                          std::uint32_t count,
                                                          const VkComputePipelineCreateInfo* infos,
                                                          const VkAllocationCallbacks* allocator,
                                                          VkPipeline* pipelines) {
        ++self->objectsMade;
        return self->pipelinesToRefuse-- > 0
                   ? VK_ERROR_UNKNOWN
                   : vkCreateComputePipelines(device, cache, count, infos, allocator, pipelines);
    }

    static VKAPI_ATTR VkResult VKAPI_CALL createPool(VkDevice device, const VkDescriptorPoolCreateInfo* info,
                                                     const VkAllocationCallbacks* allocator,
                                                     VkDescriptorPool* pool) {
        ++self->objectsMade;
        return vkCreateDescriptorPool(device, info, allocator, pool);
    }

    static VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue queue, std::uint32_t count,
                                                 const VkSubmitInfo* infos, VkFence fence) {
        return self->isLost ? VK_ERROR_DEVICE_LOST : vkQueueSubmit(queue, count, infos, fence);
    }

    static VKAPI_ATTR VkResult VKAPI_CALL fenceStatus(VkDevice device, VkFence fence) {
        return self->isBusy ? VK_NOT_READY : vkGetFenceStatus(device, fence);
    }

    static VKAPI_ATTR VkResult VKAPI_CALL wait(VkDevice device, std::uint32_t count, const VkFence* fences,
                                               VkBool32 all, std::uint64_t timeout) {
        self->isBusy = false;
        const VkResult result = vkWaitForFences(device, count, fences, all, timeout);
        return self->isLost ? VK_ERROR_DEVICE_LOST : result;
    }

    static VKAPI_ATTR void VKAPI_CALL dispatch(VkCommandBuffer into, std::uint32_t x, std::uint32_t y,
                                               std::uint32_t z) {
        self->commands += x <= self->groupsPerDispatch ? 'D' : '?';
        vkCmdDispatch(into, x, y, z);
    }

    static VKAPI_ATTR void VKAPI_CALL copy(VkCommandBuffer into, VkBuffer from, VkBuffer to,
                                           std::uint32_t count, const VkBufferCopy* regions) {
        self->commands += 'C';
        vkCmdCopyBuffer(into, from, to, count, regions);
    }

    static VKAPI_ATTR void VKAPI_CALL barrier(VkCommandBuffer into, VkPipelineStageFlags after,
                                              VkPipelineStageFlags before, VkDependencyFlags flags,
                                              std::uint32_t count, const VkMemoryBarrier* barriers,
                                              std::uint32_t bufferCount, const VkBufferMemoryBarrier* buffers,
                                              std::uint32_t imageCount, const VkImageMemoryBarrier* images) {
        self->commands +=
            count == 1 ? letterOf({after, barriers->srcAccessMask}, {before, barriers->dstAccessMask}) : '?';
        vkCmdPipelineBarrier(into, after, before, flags, count, barriers, bufferCount, buffers, imageCount,
                             images);
    }

    static PFN_vkVoidFunction replacement(std::string_view name) {
        PFN_vkVoidFunction found = nullptr;
        const auto offer = [&](std::string_view original, auto* function) {
            found = name == original ? reinterpret_cast<PFN_vkVoidFunction>(function) : found;
        };
        offer("vkGetDeviceProcAddr", findForDevice);
        offer("vkGetPhysicalDeviceProperties", getProperties);
        offer("vkAllocateMemory", allocate);
        offer("vkFreeMemory", release);
        offer("vkCreateComputePipelines", createPipelines);
        offer("vkCreateDescriptorPool", createPool);
        offer("vkQueueSubmit", submit);
        offer("vkGetFenceStatus", fenceStatus);
        offer("vkWaitForFences", wait);
        offer("vkCmdDispatch", dispatch);
        offer("vkCmdCopyBuffer", copy);
        offer("vkCmdPipelineBarrier", barrier);
        return found;
    }

    static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL findForInstance(VkInstance instance, const char* name) {
        return replacement(name) != nullptr ? replacement(name) : vkGetInstanceProcAddr(instance, name);
    }

    static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL findForDevice(VkDevice device, const char* name) {
        return replacement(name) != nullptr ? replacement(name) : vkGetDeviceProcAddr(device, name);
    }

    static inline Spy* self = nullptr;
};

} // namespace gpuconv::test
