#include "backend/backend.hpp"

#include "backend/opencl/device.hpp"
#include "backend/opencl/host_state.hpp"
#include "backend/opencl/loader.hpp"
#include "support/fail.hpp"

#include <algorithm>
#include <mutex>

namespace gpuconv::backend {

namespace opencl {
namespace {

constexpr cl_uint nvidiaVendor = 0x10DE;
constexpr cl_uint amdVendor = 0x1002;

/// NVIDIA's driver keeps a few bytes of the local memory that it reports, and alignment takes some more.
constexpr std::int64_t nvidiaLocalSlack = 64;

struct Found {
    cl_device_id device;
    Description description;
};

bool isUsable(cl_device_id device) {
    const std::string version = deviceText(device, CL_DEVICE_VERSION);
    return !version.starts_with("OpenCL 1.0") && !version.starts_with("OpenCL 1.1") &&
           deviceProperty<cl_bool>(device, CL_DEVICE_AVAILABLE) != CL_FALSE &&
           deviceProperty<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) != CL_FALSE;
}

Description describe(cl_device_id device) {
    const auto bytes = [&](cl_device_info property) {
        return static_cast<std::int64_t>(deviceProperty<cl_ulong>(device, property));
    };
    const auto vendor = deviceProperty<cl_uint>(device, CL_DEVICE_VENDOR_ID);
    const std::size_t threads = std::min(
        deviceProperty<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
        queryArray<std::size_t>(loader().getDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES).at(0));

    Target target{.dialect = Dialect::OpenCl};
    target.limits = {
        .sharedBytes = bytes(CL_DEVICE_LOCAL_MEM_SIZE) - (vendor == nvidiaVendor ? nvidiaLocalSlack : 0),
        .threads = static_cast<std::int64_t>(threads),
        .registers = 255,
        .memoryBytes = bytes(CL_DEVICE_GLOBAL_MEM_SIZE),
        .allocationBytes = bytes(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        .float64 = deviceProperty<cl_device_fp_config>(device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0,
    };

    // A unit holds at least one work-group of the largest kind.
    SpeedHints& speed = target.speed;
    speed.units = static_cast<int>(deviceProperty<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS));
    speed.sharedBytesPerUnit = std::max(speed.sharedBytesPerUnit, target.limits.sharedBytes);
    speed.threadsPerUnit = std::max(speed.threadsPerUnit, static_cast<int>(threads));
    if (vendor == amdVendor) {
        speed.lanes = 64;
    }

    return {deviceText(device, CL_DEVICE_NAME), isCpu(device) ? DeviceKind::Cpu : DeviceKind::Gpu, target};
}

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
    // The first query starts each driver, which not all of them do safely from several threads at once.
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
    return openDevice(found[index].device);
}

} // namespace
} // namespace opencl

Backend openClBackend() {
    return {"opencl", opencl::list, opencl::open};
}

} // namespace gpuconv::backend
