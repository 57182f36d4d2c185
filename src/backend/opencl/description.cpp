#include "backend/opencl/description.hpp"

#include "support/architectures.hpp"

#include <algorithm>
#include <array>

namespace gpuconv::backend::opencl {

namespace {

/// The properties of `cl_nv_device_attribute_query`, which Apple's headers lack.
constexpr cl_device_info nvidiaCapabilityMajor = 0x4000;
constexpr cl_device_info nvidiaCapabilityMinor = 0x4001;
constexpr cl_device_info nvidiaWarpSize = 0x4003;

constexpr cl_uint amdVendor = 0x1002;
constexpr cl_uint intelVendor = 0x8086;

/// `CL_DEVICE_SUB_GROUP_SIZES_INTEL` of `cl_intel_required_subgroup_size`, which older headers lack.
constexpr cl_device_info intelSubgroupSizes = 0x4108;

/// The bytes to subtract from the local memory that NVIDIA's driver reports. The driver keeps a few for
/// itself, and alignment takes some more.
constexpr std::int64_t nvidiaLocalSlack = 64;

/// The properties of an NVIDIA multiprocessor that OpenCL cannot query. An entry of `nvidiaUnits` applies
/// from its compute capability (90 for 9.0) up to that of the next entry.
struct NvidiaUnit {
    cl_uint capability;
    std::int64_t sharedKiB;
    int threads;
    double bytesPerCycle;
    double float64Slowdown;
    std::int64_t cacheMiB; ///< The L2 cache of the whole GPU: the smallest in its generation.
};

constexpr std::array<NvidiaUnit, 9> nvidiaUnits{{
    {0, 64, 2048, 8, 32, 1},
    {60, 64, 2048, 9, 2, 4},
    {61, 96, 2048, 9, 32, 1},
    {70, 96, 2048, 7, 2, 4},
    {75, 64, 1024, 6, 32, 1},
    {80, 164, 2048, 13, 2, 24},
    {86, 100, 1536, 5, 64, 2},
    {90, 228, 2048, 13, 2, 50},
    {110, 100, 1536, 4, 64, 24},
}};

DeviceLimits limitsOf(cl_device_id device) {
    const auto bytes = [&](cl_device_info property) {
        return static_cast<std::int64_t>(deviceProperty<cl_ulong>(device, property));
    };
    const std::size_t threads = std::min(
        deviceProperty<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
        queryArray<std::size_t>(loader().getDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES).at(0));

    return {
        .sharedBytes = bytes(CL_DEVICE_LOCAL_MEM_SIZE) - (isNvidia(device) ? nvidiaLocalSlack : 0),
        .threads = static_cast<std::int64_t>(threads),
        .memoryBytes = bytes(CL_DEVICE_GLOBAL_MEM_SIZE),
        .allocationBytes = bytes(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        .float64 = deviceProperty<cl_device_fp_config>(device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0,
    };
}

SpeedHints nvidiaSpeedOf(cl_device_id device) {
    const cl_uint capability = 10 * deviceProperty<cl_uint>(device, nvidiaCapabilityMajor) +
                               deviceProperty<cl_uint>(device, nvidiaCapabilityMinor);
    const NvidiaUnit& unit =
        *std::prev(std::ranges::upper_bound(nvidiaUnits, capability, {}, &NvidiaUnit::capability));
    return {
        .lanes = static_cast<int>(deviceProperty<cl_uint>(device, nvidiaWarpSize)),
        .sharedBytesPerUnit = unit.sharedKiB << 10,
        .registersPerUnit = 65536,
        .threadsPerUnit = unit.threads,
        .bytesPerCycle = unit.capability == 90
                             ? architectures::dataCentreBytesPerCycle(limitsOf(device).memoryBytes)
                             : unit.bytesPerCycle,
        .float64Slowdown = unit.float64Slowdown,
        .cacheBytes = unit.cacheMiB << 20,
    };
}

/// Speed hints for an Intel GPU, whose driver reports vector engines as its compute units. A core has 16
/// engines of 8 lanes, or 8 engines of 16 lanes.
SpeedHints intelSpeedOf(cl_device_id device, int engines) {
    const int leastLanes = std::max(leastIntelLanes(device), 8);
    return architectures::intel(leastLanes, std::max(engines * leastLanes / 128, 1));
}

SpeedHints vendorSpeedOf(cl_device_id device) {
    const auto units = static_cast<int>(deviceProperty<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS));
    const cl_uint gpuVendor = isCpu(device) ? 0 : deviceProperty<cl_uint>(device, CL_DEVICE_VENDOR_ID);
    if (gpuVendor == amdVendor) {
        return architectures::amd(deviceText(device, CL_DEVICE_NAME), units);
    }
    if (gpuVendor == intelVendor) {
        return intelSpeedOf(device, units);
    }
    if (!isCpu(device) && deviceText(device, CL_DEVICE_NAME).starts_with("Apple")) {
        return architectures::apple(units);
    }
    SpeedHints speed = isNvidia(device) ? nvidiaSpeedOf(device) : SpeedHints{};
    speed.units = units;
    return speed;
}

SpeedHints speedOf(cl_device_id device, const DeviceLimits& limits) {
    SpeedHints speed = vendorSpeedOf(device);

    // Whatever the hints say, a compute unit can hold at least one work-group of the largest size.
    speed.sharedBytesPerUnit = std::max(speed.sharedBytesPerUnit, limits.sharedBytes);
    speed.threadsPerUnit = std::max(speed.threadsPerUnit, static_cast<int>(limits.threads));
    return speed;
}

} // namespace

int leastIntelLanes(cl_device_id device) {
    if (isCpu(device) || deviceText(device, CL_DEVICE_EXTENSIONS).find("cl_intel_required_subgroup_size") ==
                             std::string::npos) {
        return 0;
    }
    const auto sizes = queryArray<std::size_t>(loader().getDeviceInfo, device, intelSubgroupSizes);
    return sizes.empty() ? 0 : static_cast<int>(std::ranges::min(sizes));
}

bool isUsable(cl_device_id device) {
    const std::string version = deviceText(device, CL_DEVICE_VERSION);
    return !version.starts_with("OpenCL 1.0") && !version.starts_with("OpenCL 1.1") &&
           deviceProperty<cl_bool>(device, CL_DEVICE_AVAILABLE) != CL_FALSE &&
           deviceProperty<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) != CL_FALSE;
}

Description describe(cl_device_id device) {
    DeviceLimits limits = limitsOf(device);
    const SpeedHints speed = speedOf(device, limits);
    limits.registers = speed.registersPerThread;
    Target target{.dialect = Dialect::OpenCl, .limits = limits, .speed = speed};
    if (isNvidia(device)) {
        // A warp has a barrier of its own from compute capability 7 on.
        const auto major = static_cast<int>(deviceProperty<cl_uint>(device, nvidiaCapabilityMajor));
        target.subgroupSize = major >= 7 ? speed.lanes : 0;
        target.features = architectures::nvidiaFeatures(major);
    }
    return {deviceText(device, CL_DEVICE_NAME), isCpu(device) ? DeviceKind::Cpu : DeviceKind::Gpu, target};
}

} // namespace gpuconv::backend::opencl
