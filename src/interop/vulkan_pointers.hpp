#pragma once

#include <gpuconv/stream.hpp>
#include <gpuconv/view.hpp>

/// The functions of `gpuconv::vulkan` with `void*` for Vulkan's handles, for the C API, which must build
/// without Vulkan's headers.
namespace gpuconv::interop {

/// Bit n of `features` stands for the `vulkan::Feature` of that number.
Device vulkanDevice(void* instance, void* physicalDevice, void* device, void* queue,
                    std::uint32_t queueFamily, std::uint32_t features);
Stream vulkanStream(const Device& device, void* queue);
Stream vulkanRecording(const Device& device, void* commands);
View vulkanView(const Device& device, void* buffer, std::int64_t offset, Type type, std::int64_t size);

} // namespace gpuconv::interop
