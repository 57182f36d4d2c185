#include "backend/backend.hpp"

#include "backend/cuda/device.hpp"
#include "backend/cuda/driver.hpp"
#include "support/fail.hpp"

#include <algorithm>
#include <array>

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

std::string nameOf(DeviceHandle device) {
    std::array<char, 256> name{};
    check(driver().deviceGetName(name.data(), name.size() - 1, device), "read a device's name");
    return name.data();
}

DeviceLimits limitsOf(DeviceHandle device) {
    std::size_t memoryBytes = 0;
    check(driver().deviceTotalMem(&memoryBytes, device), "read a device's memory size");

    return {
        .sharedBytes = std::max(attributeOf(device, DeviceAttribute::MaxSharedMemoryPerBlock),
                                attributeOf(device, DeviceAttribute::MaxSharedMemoryPerBlockOptin)),
        .threads = attributeOf(device, DeviceAttribute::MaxThreadsPerBlock),
        .registers = 255,
        .memoryBytes = static_cast<std::int64_t>(memoryBytes),
        .allocationBytes = static_cast<std::int64_t>(memoryBytes),
        .float64 = true,
    };
}

SpeedHints speedOf(DeviceHandle device) {
    SpeedHints speed{
        .units = attributeOf(device, DeviceAttribute::MultiprocessorCount),
        .lanes = attributeOf(device, DeviceAttribute::WarpSize),
        .sharedBytesPerUnit = attributeOf(device, DeviceAttribute::MaxSharedMemoryPerMultiprocessor),
        .registersPerUnit = attributeOf(device, DeviceAttribute::MaxRegistersPerMultiprocessor),
        .threadsPerUnit = attributeOf(device, DeviceAttribute::MaxThreadsPerMultiprocessor),
        .float64Slowdown =
            std::max<double>(1, attributeOf(device, DeviceAttribute::SingleToDoublePrecisionPerfRatio)),
    };

    // Both clocks are in kHz, and memory transfers twice a cycle. Some integrated GPUs report zeros.
    const double busBytes = attributeOf(device, DeviceAttribute::GlobalMemoryBusWidth) / 8.0;
    const double bandwidth = 2 * busBytes * attributeOf(device, DeviceAttribute::MemoryClockRate);
    const double clock = attributeOf(device, DeviceAttribute::ClockRate);
    if (bandwidth > 0 && clock > 0) {
        speed.bytesPerCycle = bandwidth / clock / speed.units;
    }
    return speed;
}

std::vector<Description> list() {
    int count = 0;
    check(driver().deviceGetCount(&count), "count the devices");
    if (count == 0) {
        fail(ErrorCode::DeviceUnavailable, "the NVIDIA driver sees no GPU");
    }

    std::vector<Description> devices;
    for (int index = 0; index < count; ++index) {
        const DeviceHandle device = deviceAt(index);
        const Target target{.dialect = Dialect::Cuda,
                            .limits = limitsOf(device),
                            .subgroupSize = attributeOf(device, DeviceAttribute::WarpSize),
                            .speed = speedOf(device)};
        devices.push_back({nameOf(device), DeviceKind::Gpu, target});
    }
    return devices;
}

std::unique_ptr<Device> open(int index) {
    return openDevice(deviceAt(index));
}

} // namespace
} // namespace cuda

Backend cudaBackend() {
    return {"cuda", cuda::list, cuda::open};
}

} // namespace gpuconv::backend
