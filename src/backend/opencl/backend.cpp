#include "backend/backend.hpp"

#include "backend/host_state.hpp"
#include "backend/opencl/description.hpp"
#include "backend/opencl/device.hpp"
#include "support/fail.hpp"

#include <algorithm>
#include <array>
#include <mutex>

namespace gpuconv::backend {

namespace opencl {
namespace {

struct Found {
    cl_device_id device;
    Description description;
};

std::vector<cl_platform_id> platforms() {
    // With no driver installed, some loaders give an error and others a count of zero.
    cl_uint count = 0;
    if (loader().getPlatformIds(0, nullptr, &count) != CL_SUCCESS || count == 0) {
        fail(ErrorCode::DeviceUnavailable,
             "the OpenCL loader found no driver; install the GPU vendor's, or PoCL to run on the CPU");
    }
    std::vector<cl_platform_id> ids(count);
    check(loader().getPlatformIds(count, ids.data(), nullptr), "list the platforms");
    return ids;
}

std::vector<cl_device_id> devicesOf(cl_platform_id platform) {
    cl_uint count = 0;
    const cl_int status = loader().getDeviceIds(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
    if (status == CL_DEVICE_NOT_FOUND) {
        return {};
    }
    check(status, "count a platform's devices");

    std::vector<cl_device_id> ids(count);
    check(loader().getDeviceIds(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr),
          "list a platform's devices");
    return ids;
}

/// The usable devices of all platforms, GPUs first.
std::vector<Found> findDevices() {
    // The first query initialises each driver, and some drivers cannot do that safely on several threads at
    // once.
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);

    std::vector<Found> found;
    std::string failures;
    for (cl_platform_id platform : platforms()) {
        try {
            for (cl_device_id device : devicesOf(platform)) {
                if (isUsable(device)) {
                    found.push_back({device, describe(device)});
                }
            }
        } catch (const Error& error) {
            failures += fmt::format("; {}", error.what());
        }
    }
    if (found.empty()) {
        fail(ErrorCode::DeviceUnavailable, "no driver offers a device with OpenCL 1.2 and a compiler{}",
             failures);
    }

    std::ranges::stable_partition(
        found, [](const Found& entry) { return entry.description.kind == DeviceKind::Gpu; });
    return found;
}

Owned<cl_context> createContext(cl_device_id device) {
    const auto platform = deviceProperty<cl_platform_id>(device, CL_DEVICE_PLATFORM);
    const std::array<cl_context_properties, 3> properties{
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform), 0};
    return create("make a context", loader().createContext, properties.data(), 1U, &device, nullptr, nullptr);
}

std::vector<Description> list() {
    const HostStateScope scope;
    std::vector<Description> devices;
    for (Found& entry : findDevices()) {
        devices.push_back(std::move(entry.description));
    }
    return devices;
}

std::unique_ptr<Device> open(int index) {
    const HostStateScope scope;
    const std::vector<Found> found = findDevices();
    if (index < 0 || index >= std::ssize(found)) {
        fail(ErrorCode::DeviceUnavailable, "OpenCL has no device {}: there are {}", index, found.size());
    }
    cl_device_id device = found[index].device;
    return std::make_unique<OpenClDevice>(createContext(device), device);
}

} // namespace
} // namespace opencl

Backend openClBackend() {
    return {"opencl", opencl::list, opencl::open};
}

} // namespace gpuconv::backend
