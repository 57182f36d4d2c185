#include "backend/backend.hpp"

#include "backend/cuda/context.hpp"
#include "backend/cuda/description.hpp"
#include "backend/module_api/device.hpp"
#include "support/fail.hpp"

namespace gpuconv::backend {

namespace cuda {
namespace {

DeviceHandle deviceAt(int index) {
    DeviceHandle device = 0;
    if (const Status status = driver().deviceGet(&device, index); status != Status::Success) {
        fail(ErrorCode::DeviceUnavailable, "CUDA has no device {}: {}", index, explain(status));
    }
    return device;
}

std::vector<Description> list() {
    int count = 0;
    check(driver().deviceGetCount(&count), "count the devices");
    if (count == 0) {
        fail(ErrorCode::DeviceUnavailable, "the NVIDIA driver sees no GPU");
    }

    std::vector<Description> devices;
    devices.reserve(count);
    for (int index = 0; index < count; ++index) {
        devices.push_back(describe(deviceAt(index)));
    }
    return devices;
}

std::unique_ptr<Device> open(int index) {
    return std::make_unique<module_api::ModuleDevice>(primaryContext(deviceAt(index)));
}

} // namespace
} // namespace cuda

Backend cudaBackend() {
    return {"cuda", cuda::list, cuda::open, [](int index) { cuda::requireUsable(cuda::deviceAt(index)); }};
}

} // namespace gpuconv::backend
