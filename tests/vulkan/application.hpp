#pragma once

#include "support/catch.hpp"
#include "support/test_device.hpp"

#include <gpuconv/interop/vulkan.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace gpuconv::test {

inline void require(VkResult result) {
    REQUIRE(result == VK_SUCCESS);
}

/// The caller's side of interop: a program with its own device, on the GPU that `GPUCONV_DEVICE` names.
class Application {
public:
    /// Floats that the host can reach.
    struct Array {
        VkBuffer buffer = VK_NULL_HANDLE;
        VkDeviceMemory memory = VK_NULL_HANDLE;
        std::span<float> values;

        View view(const Device& device, std::int64_t offset = 0) const {
            return vulkan::view(device, {buffer, offset}, Type::Float32, std::ssize(values) - offset);
        }
    };

    explicit Application(std::vector<vulkan::Feature> features = {}) {
        handles.features = std::move(features);
        findDevice();
        createDevice();
        const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                           .queueFamilyIndex = handles.queueFamily};
        require(vkCreateCommandPool(handles.device, &pool, nullptr, &pool_));
    }

    Application(const Application&) = delete;
    Application& operator=(const Application&) = delete;

    /// The validation layer reports here whatever gpuconv has left behind.
    ~Application() {
        vkDeviceWaitIdle(handles.device);
        while (!arrays_.empty()) {
            destroy(arrays_.back());
        }
        vkDestroyCommandPool(handles.device, pool_, nullptr);
        vkDestroyDevice(handles.device, nullptr);
        vkDestroyInstance(handles.instance, nullptr);
    }

    Array array(const std::vector<float>& values) {
        Array made;
        const VkBufferUsageFlags addressed =
            has(vulkan::Feature::BufferDeviceAddress) ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0;
        const VkBufferCreateInfo buffer{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                        .size = values.size() * sizeof(float),
                                        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                                 VK_BUFFER_USAGE_TRANSFER_DST_BIT | addressed};
        require(vkCreateBuffer(handles.device, &buffer, nullptr, &made.buffer));

        VkMemoryRequirements needs{};
        vkGetBufferMemoryRequirements(handles.device, made.buffer, &needs);
        const VkMemoryAllocateFlagsInfo flags{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                              .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
        const VkMemoryAllocateInfo memory{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                          addressed != 0 ? &flags : nullptr, needs.size,
                                          hostType(needs.memoryTypeBits)};
        require(vkAllocateMemory(handles.device, &memory, nullptr, &made.memory));
        require(vkBindBufferMemory(handles.device, made.buffer, made.memory, 0));

        void* mapped = nullptr;
        require(vkMapMemory(handles.device, made.memory, 0, VK_WHOLE_SIZE, 0, &mapped));
        made.values = {static_cast<float*>(mapped), values.size()};
        std::ranges::copy(values, made.values.begin());
        return arrays_.emplace_back(made);
    }

    void destroy(Array array) {
        std::erase_if(arrays_, [&](const Array& held) { return held.buffer == array.buffer; });
        vkDestroyBuffer(handles.device, array.buffer, nullptr);
        vkFreeMemory(handles.device, array.memory, nullptr);
    }

    VkCommandBuffer begin() const {
        const VkCommandBufferAllocateInfo allocation{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                                     pool_, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
        const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
        VkCommandBuffer commands = VK_NULL_HANDLE;
        require(vkAllocateCommandBuffers(handles.device, &allocation, &commands));
        require(vkBeginCommandBuffer(commands, &info));
        return commands;
    }

    /// With the documented barrier, for the host to read the results.
    static void end(VkCommandBuffer commands) {
        const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_SHADER_WRITE_BIT,
                                      VK_ACCESS_HOST_READ_BIT};
        vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                             &barrier, 0, nullptr, 0, nullptr);
        require(vkEndCommandBuffer(commands));
    }

    static void run(VkCommandBuffer commands, VkQueue queue) {
        const VkSubmitInfo info{
            .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
        require(vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE));
        require(vkQueueWaitIdle(queue));
    }

    /// Brings the results of all work on a queue to the host.
    void finish(VkQueue queue) const {
        VkCommandBuffer commands = begin();
        end(commands);
        run(commands, queue);
    }

    vulkan::DeviceHandles handles;
    VkQueue lastQueue = VK_NULL_HANDLE; ///< A second one, if the family has two.

private:
    bool has(vulkan::Feature feature) const { return std::ranges::count(handles.features, feature) > 0; }

    void findDevice() {
        const DeviceInfo& wanted = testDevice().info();
        if (!wanted.id.starts_with("vulkan")) {
            skipEverything("these tests need GPUCONV_DEVICE=vulkan");
        }
        const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                            .apiVersion = VK_API_VERSION_1_2};
        const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                        .pApplicationInfo = &application};
        require(vkCreateInstance(&info, nullptr, &handles.instance));

        std::uint32_t count = 0;
        require(vkEnumeratePhysicalDevices(handles.instance, &count, nullptr));
        std::vector<VkPhysicalDevice> all(count);
        require(vkEnumeratePhysicalDevices(handles.instance, &count, all.data()));
        const auto found = std::ranges::find_if(all, [&](VkPhysicalDevice device) {
            VkPhysicalDeviceProperties properties{};
            vkGetPhysicalDeviceProperties(device, &properties);
            return wanted.name == properties.deviceName;
        });
        REQUIRE(found != all.end());
        handles.physicalDevice = *found;
    }

    void createDevice() {
        std::uint32_t count = 0;
        vkGetPhysicalDeviceQueueFamilyProperties(handles.physicalDevice, &count, nullptr);
        std::vector<VkQueueFamilyProperties> families(count);
        vkGetPhysicalDeviceQueueFamilyProperties(handles.physicalDevice, &count, families.data());
        while ((families.at(handles.queueFamily).queueFlags & VK_QUEUE_COMPUTE_BIT) == 0) {
            ++handles.queueFamily;
        }

        const std::vector<float> priorities(std::min(families[handles.queueFamily].queueCount, 2U), 1.0F);
        const VkDeviceQueueCreateInfo queues{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                             .queueFamilyIndex = handles.queueFamily,
                                             .queueCount = static_cast<std::uint32_t>(priorities.size()),
                                             .pQueuePriorities = priorities.data()};
        const VkPhysicalDeviceFeatures core{.shaderFloat64 = has(vulkan::Feature::ShaderFloat64),
                                            .shaderInt64 = has(vulkan::Feature::ShaderInt64)};
        VkPhysicalDeviceVulkan11Features earlier{
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
            .storageBuffer16BitAccess = has(vulkan::Feature::StorageBuffer16BitAccess)};
        const VkPhysicalDeviceVulkan12Features later{
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
            .pNext = &earlier,
            .storageBuffer8BitAccess = has(vulkan::Feature::StorageBuffer8BitAccess),
            .bufferDeviceAddress = has(vulkan::Feature::BufferDeviceAddress)};
        const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                      .pNext = &later,
                                      .queueCreateInfoCount = 1,
                                      .pQueueCreateInfos = &queues,
                                      .pEnabledFeatures = &core};
        require(vkCreateDevice(handles.physicalDevice, &info, nullptr, &handles.device));
        vkGetDeviceQueue(handles.device, handles.queueFamily, 0, &handles.queue);
        vkGetDeviceQueue(handles.device, handles.queueFamily, queues.queueCount - 1, &lastQueue);
    }

    std::uint32_t hostType(std::uint32_t allowed) const {
        constexpr VkMemoryPropertyFlags wanted =
            VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
        VkPhysicalDeviceMemoryProperties memory{};
        vkGetPhysicalDeviceMemoryProperties(handles.physicalDevice, &memory);
        std::uint32_t type = 0;
        while ((allowed >> type & 1) == 0 || (memory.memoryTypes[type].propertyFlags & wanted) != wanted) {
            ++type;
        }
        return type;
    }

    VkCommandPool pool_ = VK_NULL_HANDLE;
    std::vector<Array> arrays_;
};

} // namespace gpuconv::test
