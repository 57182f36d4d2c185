#include "vkfft/vulkan_device.hpp"

namespace gpuconv::bench::vkfft {

namespace {

/// What a function lists when it is called once for the count, and once for the items.
template <class Item, class Function, class Parent>
std::vector<Item> list(Function function, Parent parent) {
    std::uint32_t count = 0;
    function(parent, &count, nullptr);
    std::vector<Item> items(count);
    function(parent, &count, items.data());
    return items;
}

VkPhysicalDevice findDevice(VkInstance instance, const std::string& name) {
    for (VkPhysicalDevice device : list<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance)) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(device, &properties);
        if (name == properties.deviceName) {
            return device;
        }
    }
    throw std::runtime_error("Vulkan has no device named " + name);
}

std::uint32_t computeFamily(VkPhysicalDevice device) {
    const auto families = list<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, device);
    const auto computes = [](const auto& family) { return (family.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0; };
    return std::ranges::find_if(families, computes) - families.begin();
}

std::uint32_t memoryType(VkPhysicalDevice device, std::uint32_t allowed, VkMemoryPropertyFlags wanted) {
    VkPhysicalDeviceMemoryProperties properties;
    vkGetPhysicalDeviceMemoryProperties(device, &properties);
    for (std::uint32_t type = 0; type < properties.memoryTypeCount; ++type) {
        if ((allowed >> type & 1) != 0 && (properties.memoryTypes[type].propertyFlags & wanted) == wanted) {
            return type;
        }
    }
    throw std::runtime_error("Vulkan has no fitting type of memory");
}

} // namespace

void check(VkResult result, const std::string& action) {
    if (result != VK_SUCCESS) {
        throw std::runtime_error("Vulkan could not " + action + ": status " + std::to_string(result));
    }
}

VulkanDevice::VulkanDevice(const std::string& name) {
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .apiVersion = VK_API_VERSION_1_1};
    const VkInstanceCreateInfo instanceInfo{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                            .pApplicationInfo = &application};
    VkInstance instance{};
    check(vkCreateInstance(&instanceInfo, nullptr, &instance), "start");
    owner_ = {nullptr, [instance](void*) { vkDestroyInstance(instance, nullptr); }};

    physical = findDevice(instance, name);
    VkPhysicalDeviceFeatures offered;
    vkGetPhysicalDeviceFeatures(physical, &offered);
    const VkPhysicalDeviceFeatures features{.shaderFloat64 = offered.shaderFloat64,
                                            .shaderInt64 = offered.shaderInt64};
    const std::uint32_t family = computeFamily(physical);
    const float priority = 1;
    const VkDeviceQueueCreateInfo queueInfo{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                            .queueFamilyIndex = family,
                                            .queueCount = 1,
                                            .pQueuePriorities = &priority};
    const VkDeviceCreateInfo deviceInfo{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                        .queueCreateInfoCount = 1,
                                        .pQueueCreateInfos = &queueInfo,
                                        .pEnabledFeatures = &features};
    check(vkCreateDevice(physical, &deviceInfo, nullptr, &handle), "open the device");
    owner_ = {nullptr, [device = handle, earlier = owner_](void*) { vkDestroyDevice(device, nullptr); }};
    vkGetDeviceQueue(handle, family, 0, &queue);

    fence = create(vkCreateFence, vkDestroyFence, {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, owner_);
    pool = create(vkCreateCommandPool, vkDestroyCommandPool,
                  {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                   .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                   .queueFamilyIndex = family},
                  owner_);
    const VkCommandBufferAllocateInfo commandsInfo{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                   .commandPool = pool,
                                                   .commandBufferCount = 1};
    check(vkAllocateCommandBuffers(handle, &commandsInfo, &commands), "make a command buffer");
}

Memory VulkanDevice::allocate(std::uint64_t bytes, void** mapped) const {
    Memory memory{.bytes = bytes};
    memory.handle = create(vkCreateBuffer, vkDestroyBuffer,
                           {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                            .size = bytes,
                            .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                     VK_BUFFER_USAGE_TRANSFER_DST_BIT},
                           memory.owner);

    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(handle, memory.handle, &needs);
    const VkMemoryPropertyFlags kind =
        mapped != nullptr ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
                          : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    VkDeviceMemory backing = create(vkAllocateMemory, vkFreeMemory,
                                    {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                     .allocationSize = needs.size,
                                     .memoryTypeIndex = memoryType(physical, needs.memoryTypeBits, kind)},
                                    memory.owner);
    check(vkBindBufferMemory(handle, memory.handle, backing, 0), "bind memory");
    if (mapped != nullptr) {
        check(vkMapMemory(handle, backing, 0, bytes, 0, mapped), "map memory");
    }
    return memory;
}

double VulkanDevice::submit(const Work& record) const {
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(vkBeginCommandBuffer(commands, &begin), "start recording");
    record();
    const VkMemoryBarrier all{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                              .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                              .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all, 0,
                         nullptr, 0, nullptr);
    check(vkEndCommandBuffer(commands), "end recording");

    const VkSubmitInfo info{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    const double milliseconds = hostMilliseconds([&] {
        check(vkQueueSubmit(queue, 1, &info, fence), "submit");
        check(vkWaitForFences(handle, 1, &fence, VK_TRUE, UINT64_MAX), "finish the work");
    });
    check(vkResetFences(handle, 1, &fence), "reset a fence");
    return milliseconds;
}

} // namespace gpuconv::bench::vkfft
