#include "backend/backend.hpp"
#include "support/fail.hpp"

namespace gpuconv::backend {

Backend hipBackend() {
    return {"hip",
            []() -> std::vector<Description> { fail(ErrorCode::DeviceUnavailable, "it was not built"); },
            nullptr};
}

} // namespace gpuconv::backend
