#include "backend/backend.hpp"

#include "support/fail.hpp"

namespace gpuconv::backend {

namespace {

[[noreturn]] void refuse() {
    fail(ErrorCode::DeviceUnavailable, "gpuconv was built without the Vulkan headers or without glslang");
}

} // namespace

Backend vulkanBackend() {
    return {"vulkan", []() -> std::vector<Description> { refuse(); },
            [](int) -> std::unique_ptr<Device> { refuse(); }};
}

} // namespace gpuconv::backend
