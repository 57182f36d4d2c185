#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <span>
#include <stdexcept>
#include <string>

inline void check(VkResult result) {
    if (result < 0) {
        throw std::runtime_error("Vulkan error " + std::to_string(result));
    }
}

/// What any Vulkan program has already: a device, a command buffer and a buffer. None of it is about gpuconv.
class Application {
public:
    Application() = default;
    Application(const Application&) = delete;
    Application& operator=(const Application&) = delete;

    ~Application() {
        if (device != VK_NULL_HANDLE) {
            vkDestroyCommandPool(device, pool_, nullptr);
            vkDestroyBuffer(device, buffer, nullptr);
            vkFreeMemory(device, memory_, nullptr);
            vkDestroyDevice(device, nullptr);
        }
        vkDestroyInstance(instance, nullptr);
    }

    /// False if there is no device.
    bool start(std::size_t floats) {
        const VkApplicationInfo about{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_1};
        const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                        .pApplicationInfo = &about};
        std::uint32_t count = 1;
        if (vkCreateInstance(&info, nullptr, &instance) < 0 ||
            vkEnumeratePhysicalDevices(instance, &count, &physicalDevice) < 0 || count == 0) {
            return false;
        }
        createDevice();
        createBuffer(floats);
        beginCommands();
        return true;
    }

    void submitAndWait() const {
        const VkSubmitInfo info{
            .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
        check(vkEndCommandBuffer(commands));
        check(vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE));
        check(vkQueueWaitIdle(queue));
    }

    VkInstance instance = VK_NULL_HANDLE;
    VkPhysicalDevice physicalDevice = VK_NULL_HANDLE;
    VkDevice device = VK_NULL_HANDLE;
    VkQueue queue = VK_NULL_HANDLE;
    std::uint32_t queueFamily = 0;
    VkCommandBuffer commands = VK_NULL_HANDLE;
    VkBuffer buffer = VK_NULL_HANDLE;
    std::span<float> values; ///< The buffer, mapped.

private:
    void createDevice() {
        std::array<VkQueueFamilyProperties, 16> families{};
        std::uint32_t count = families.size();
        vkGetPhysicalDeviceQueueFamilyProperties(physicalDevice, &count, families.data());
        while ((families.at(queueFamily).queueFlags & VK_QUEUE_COMPUTE_BIT) == 0) {
            ++queueFamily;
        }

        const float priority = 1;
        const VkDeviceQueueCreateInfo queues{
            VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, queueFamily, 1, &priority};
        const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                      .queueCreateInfoCount = 1,
                                      .pQueueCreateInfos = &queues};
        check(vkCreateDevice(physicalDevice, &info, nullptr, &device));
        vkGetDeviceQueue(device, queueFamily, 0, &queue);
    }

    void createBuffer(std::size_t floats) {
        const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                      .size = floats * sizeof(float),
                                      .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
        check(vkCreateBuffer(device, &info, nullptr, &buffer));

        constexpr VkMemoryPropertyFlags mappable =
            VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
        VkMemoryRequirements needs{};
        VkPhysicalDeviceMemoryProperties kinds{};
        vkGetBufferMemoryRequirements(device, buffer, &needs);
        vkGetPhysicalDeviceMemoryProperties(physicalDevice, &kinds);
        std::uint32_t type = 0;
        while ((needs.memoryTypeBits >> type & 1) == 0 ||
               (kinds.memoryTypes[type].propertyFlags & mappable) != mappable) {
            ++type;
        }

        const VkMemoryAllocateInfo allocation{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size,
                                              type};
        void* mapped = nullptr;
        check(vkAllocateMemory(device, &allocation, nullptr, &memory_));
        check(vkBindBufferMemory(device, buffer, memory_, 0));
        check(vkMapMemory(device, memory_, 0, VK_WHOLE_SIZE, 0, &mapped));
        values = {static_cast<float*>(mapped), floats};
    }

    void beginCommands() {
        const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0,
                                           queueFamily};
        check(vkCreateCommandPool(device, &pool, nullptr, &pool_));

        const VkCommandBufferAllocateInfo allocation{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                                     pool_, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
        const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
        check(vkAllocateCommandBuffers(device, &allocation, &commands));
        check(vkBeginCommandBuffer(commands, &begin));
    }

    VkDeviceMemory memory_ = VK_NULL_HANDLE;
    VkCommandPool pool_ = VK_NULL_HANDLE;
};
