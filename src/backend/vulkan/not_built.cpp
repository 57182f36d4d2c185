#include "backend/backend.hpp"

#include "interop/vulkan_pointers.hpp"
#include "support/fail.hpp"

namespace gpuconv {

namespace {

[[noreturn]] void refuse() {
    fail(ErrorCode::DeviceUnavailable, "gpuconv was built without the Vulkan headers or without glslang");
}

} // namespace

backend::Backend backend::vulkanBackend() {
    return {"vulkan", []() -> std::vector<Description> { refuse(); },
            [](int) -> std::unique_ptr<Device> { refuse(); }};
}

Device interop::vulkanDevice(void* /*instance*/, void* /*physicalDevice*/, void* /*device*/, void* /*queue*/,
                             std::uint32_t /*queueFamily*/, std::uint32_t /*features*/) {
    refuse();
}

Stream interop::vulkanStream(const Device& /*device*/, void* /*queue*/) {
    refuse();
}

Stream interop::vulkanRecording(const Device& /*device*/, void* /*commands*/) {
    refuse();
}

View interop::vulkanView(const Device& /*device*/, void* /*buffer*/, std::int64_t /*offset*/, Type /*type*/,
                         std::int64_t /*size*/) {
    refuse();
}

} // namespace gpuconv
