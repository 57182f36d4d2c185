#include "backend/backend.hpp"

#include "backend/host_state.hpp"
#include "backend/vulkan/device.hpp"
#include "support/fail.hpp"

#include <algorithm>
#include <utility>

namespace gpuconv::backend {

namespace vulkan {
namespace {

/// The most `VkQueue`s to create on a device, since each takes time to create. Any further streams share
/// them.
constexpr std::uint32_t mostQueues = 4;

/// This extension must be enabled on any device that offers it. Its name is spelt out because only the header
/// of provisional extensions defines it.
constexpr const char* portabilitySubset = "VK_KHR_portability_subset";

template <class Function>
Function globalFunction(const char* name) {
    const PFN_vkVoidFunction function = loader()(VK_NULL_HANDLE, name);
    if (function == nullptr) {
        fail(ErrorCode::DeviceUnavailable, "the Vulkan loader has no {}", name);
    }
    return reinterpret_cast<Function>(function);
}

Instance createInstance() {
    const Extensions extensions(enumerate<VkExtensionProperties>(
        "list the loader's extensions",
        globalFunction<PFN_vkEnumerateInstanceExtensionProperties>("vkEnumerateInstanceExtensionProperties"),
        nullptr));

    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .pEngineName = "gpuconv",
                                        .apiVersion = VK_API_VERSION_1_1};
    VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                              .pApplicationInfo = &application};

    // The loader hides MoltenVK unless portability enumeration is enabled.
    const char* const portability = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
    if (extensions.has(portability)) {
        info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
        info.enabledExtensionCount = 1;
        info.ppEnabledExtensionNames = &portability;
    }

    VkInstance handle = VK_NULL_HANDLE;
    const VkResult result = globalFunction<PFN_vkCreateInstance>("vkCreateInstance")(&info, nullptr, &handle);
    if (result != VK_SUCCESS) {
        fail(
            ErrorCode::DeviceUnavailable,
            "the Vulkan loader could start no driver of version 1.1 (error {}); install the GPU vendor's, or "
            "Mesa's lavapipe to run on the CPU",
            static_cast<int>(result));
    }
    return {handle, loader()};
}

/// The process's Vulkan instance. It is never destroyed, because that would unload the drivers.
const Instance& instance() {
    static const Instance created = createInstance();
    return created;
}

/// The index of the queue family with the most compute queues, which Vulkan guarantees can also copy. On
/// NVIDIA's GPUs, a family that cannot draw comes first, because its work-groups get more of a unit's shared
/// memory. Throws `DeviceUnavailable` if no family computes.
std::uint32_t computeFamily(const PhysicalDevice& device) {
    const auto queues = [&](const VkQueueFamilyProperties& family) {
        const bool computes = (family.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0;
        const bool draws = (family.queueFlags & VK_QUEUE_GRAPHICS_BIT) != 0;
        return std::tuple(computes, device.isNvidia() && !draws, family.queueCount);
    };
    const auto best = std::ranges::max_element(device.families, {}, queues);
    if (best == device.families.end() || !std::get<0>(queues(*best))) {
        fail(ErrorCode::DeviceUnavailable, "{} has no queue that computes", device.properties.deviceName);
    }
    return static_cast<std::uint32_t>(best - device.families.begin());
}

/// The key that devices are sorted by: discrete GPUs first, and CPUs last.
int rankOf(const PhysicalDevice& device) {
    switch (device.properties.deviceType) {
        case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return 0;
        case VK_PHYSICAL_DEVICE_TYPE_CPU: return 2;
        default: return 1;
    }
}

/// The usable devices, discrete GPUs first.
std::vector<PhysicalDevice> findDevices() {
    // Layers that sort the devices are not safe from several threads at once.
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);

    std::vector<PhysicalDevice> found;
    std::string failures;
    const Instance& own = instance();
    try {
        for (VkPhysicalDevice handle :
             enumerate<VkPhysicalDevice>("list the devices", own.enumeratePhysicalDevices, own.handle)) {
            try {
                PhysicalDevice device(own, handle);
                computeFamily(device);
                found.push_back(std::move(device));
            } catch (const Error& error) {
                failures += fmt::format("; {}", error.what());
            }
        }
    } catch (const Error& error) {
        failures += fmt::format("; {}", error.what());
    }
    if (found.empty()) {
        fail(ErrorCode::DeviceUnavailable, "no driver offers a device with Vulkan 1.1{}", failures);
    }
    std::ranges::stable_sort(found, {}, rankOf);
    return found;
}

Context::Handle createDevice(const PhysicalDevice& physical, const Features& features, std::uint32_t family,
                             std::uint32_t queueCount) {
    std::vector<const char*> extensions;
    if (physical.extensions.has(portabilitySubset)) {
        extensions.push_back(portabilitySubset);
    }
    if (features.floatControls) {
        extensions.push_back(VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME);
    }

    const VkPhysicalDeviceFeatures core{.shaderFloat64 = features.float64, .shaderInt64 = features.int64};
    VkPhysicalDevice16BitStorageFeatures halves{.sType =
                                                    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES,
                                                .storageBuffer16BitAccess = features.storage16};
    VkPhysicalDevice8BitStorageFeatures bytes{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES, .storageBuffer8BitAccess = VK_TRUE};
    VkPhysicalDeviceBufferDeviceAddressFeatures addresses{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES,
        .bufferDeviceAddress = VK_TRUE};

    void* chain = &halves;
    if (features.storage8) {
        extensions.push_back(VK_KHR_8BIT_STORAGE_EXTENSION_NAME);
        bytes.pNext = std::exchange(chain, &bytes);
    }
    if (features.addresses) {
        extensions.push_back(VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME);
        addresses.pNext = std::exchange(chain, &addresses);
    }

    const std::vector<float> priorities(queueCount, 1.0F);
    const VkDeviceQueueCreateInfo queues{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                         .queueFamilyIndex = family,
                                         .queueCount = queueCount,
                                         .pQueuePriorities = priorities.data()};
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = chain,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queues,
                                  .enabledExtensionCount = static_cast<std::uint32_t>(extensions.size()),
                                  .ppEnabledExtensionNames = extensions.data(),
                                  .pEnabledFeatures = &core};

    VkDevice device = VK_NULL_HANDLE;
    const VkResult result = physical.instance.createDevice(physical.handle, &info, nullptr, &device);
    if (result == VK_ERROR_INITIALIZATION_FAILED) {
        fail(ErrorCode::DeviceUnavailable, "the Vulkan driver lists {}, but cannot open it",
             physical.properties.deviceName);
    }
    check(result, "open the device");
    return {device, [destroy = physical.instance.destroyDevice](VkDevice done) {
                if (!hasInheritedDrivers() && !isExiting()) {
                    destroy(done, nullptr);
                }
            }};
}

std::vector<Description> list() {
    const HostStateScope scope;
    std::vector<Description> devices;
    for (const PhysicalDevice& device : findDevices()) {
        devices.push_back(device.describe(device.supported, computeFamily(device)));
    }
    return devices;
}

std::unique_ptr<Device> open(int index) {
    const HostStateScope scope;
    const std::vector<PhysicalDevice> found = findDevices();
    if (index < 0 || index >= std::ssize(found)) {
        fail(ErrorCode::DeviceUnavailable, "Vulkan has no device {}: there are {}", index, found.size());
    }
    const PhysicalDevice& physical = found[index];
    const std::uint32_t family = computeFamily(physical);
    const std::uint32_t queueCount = std::min(physical.families[family].queueCount, mostQueues);

    // Our instance has version 1.1, so it can enable these features only through their extensions, even on a
    // device of Vulkan 1.2.
    Features features = physical.supported;
    features.addresses &= physical.extensions.has(VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME);
    features.storage8 &= physical.extensions.has(VK_KHR_8BIT_STORAGE_EXTENSION_NAME);
    features.floatControls &= physical.extensions.has(VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME);
    const auto context = std::make_shared<Context>(
        physical, createDevice(physical, features, family, queueCount), features, family);
    context->isOwn = true;
    context->prefersAddresses = physical.isNvidia() && features.addresses && features.int64;
    context->waitsForFirstLaunches = physical.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;

    std::vector<VkQueue> queues(queueCount);
    for (std::uint32_t i = 0; i < queueCount; ++i) {
        context->api.getDeviceQueue(context->device(), family, i, &queues[i]);
    }
    return std::make_unique<VulkanDevice>(context, queues);
}

} // namespace
} // namespace vulkan

Backend vulkanBackend() {
    return {"vulkan", vulkan::list, vulkan::open};
}

} // namespace gpuconv::backend
