#include "backend/backend.hpp"
#include "support/fail.hpp"

namespace gpuconv::backend {

Backend vulkanBackend() {
    return {"vulkan",
            []() -> std::vector<Description> { fail(ErrorCode::DeviceUnavailable, "it was not built"); },
            nullptr};
}

} // namespace gpuconv::backend
