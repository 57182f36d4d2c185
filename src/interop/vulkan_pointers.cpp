#include "interop/vulkan_pointers.hpp"

#include "support/fail.hpp"

#include <gpuconv/interop/vulkan.hpp>

namespace gpuconv::interop {

Device vulkanDevice(void* instance, void* physicalDevice, void* device, void* queue,
                    std::uint32_t queueFamily, std::uint32_t features) {
    constexpr int known = static_cast<int>(vulkan::Feature::ShaderFloatControls) + 1;
    if (features >> known != 0) {
        fail(ErrorCode::InvalidArgument, "the features are {}; their sum must be below {}", features,
             1 << known);
    }
    vulkan::DeviceHandles handles{static_cast<VkInstance>(instance),
                                  static_cast<VkPhysicalDevice>(physicalDevice),
                                  static_cast<VkDevice>(device), static_cast<VkQueue>(queue), queueFamily};
    for (int feature = 0; feature < known; ++feature) {
        if ((features >> feature & 1) != 0) {
            handles.features.push_back(static_cast<vulkan::Feature>(feature));
        }
    }
    return vulkan::device(handles);
}

Stream vulkanStream(const Device& device, void* queue) {
    return vulkan::stream(device, static_cast<VkQueue>(queue));
}

Stream vulkanRecording(const Device& device, void* commands) {
    return vulkan::record(device, static_cast<VkCommandBuffer>(commands)).stream();
}

View vulkanView(const Device& device, void* buffer, std::int64_t offset, Type type, std::int64_t size) {
    return vulkan::view(device, {reinterpret_cast<VkBuffer>(buffer), offset}, type, size);
}

} // namespace gpuconv::interop
