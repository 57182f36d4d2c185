#include "interop/vulkan_pointers.hpp"

#include "support/fail.hpp"

namespace gpuconv {
namespace {

[[noreturn]] void refuseVulkan() {
    fail(ErrorCode::DeviceUnavailable, "gpuconv was built without the Vulkan headers or without glslang");
}

} // namespace

Device interop::vulkanDevice(void* /*instance*/, void* /*physicalDevice*/, void* /*device*/, void* /*queue*/,
                             std::uint32_t /*queueFamily*/, std::uint32_t /*features*/) {
    refuseVulkan();
}

Stream interop::vulkanStream(const Device& /*device*/, void* /*queue*/) {
    refuseVulkan();
}

Stream interop::vulkanRecording(const Device& /*device*/, void* /*commands*/) {
    refuseVulkan();
}

View interop::vulkanView(const Device& /*device*/, void* /*buffer*/, std::int64_t /*offset*/, Type /*type*/,
                         std::int64_t /*size*/) {
    refuseVulkan();
}

} // namespace gpuconv
