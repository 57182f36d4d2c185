#include "backend/vulkan/physical_device.hpp"

#include "ir/shader_interface.hpp"
#include "support/architectures.hpp"
#include "support/fail.hpp"

#include <algorithm>

namespace gpuconv::backend::vulkan {

namespace {

constexpr std::uint32_t nvidiaVendor = 0x10DE;
constexpr std::uint32_t amdVendor = 0x1002;
constexpr std::uint32_t intelVendor = 0x8086;
constexpr std::uint32_t appleVendor = 0x106B;

/// glslang's own limit on a work-group's width.
constexpr std::uint32_t mostThreads = 1024;

template <class Properties>
Properties query(const PhysicalDevice& device, VkStructureType type) {
    Properties wanted{type};
    VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &wanted};
    device.instance.getProperties2(device.handle, &all);
    return wanted;
}

template <class Wanted>
Wanted queryFeatures(const PhysicalDevice& device, VkStructureType type) {
    Wanted wanted{type};
    VkPhysicalDeviceFeatures2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &wanted};
    device.instance.getFeatures2(device.handle, &all);
    return wanted;
}

Features featuresOf(const PhysicalDevice& device) {
    VkPhysicalDevice16BitStorageFeatures halves{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES};
    VkPhysicalDeviceFeatures2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &halves};
    device.instance.getFeatures2(device.handle, &all);
    Features features{.float64 = all.features.shaderFloat64 != VK_FALSE,
                      .int64 = all.features.shaderInt64 != VK_FALSE,
                      .storage16 = halves.storageBuffer16BitAccess != VK_FALSE};

    const bool hasVulkan12 = device.properties.apiVersion >= VK_API_VERSION_1_2;
    if (hasVulkan12 || device.extensions.has(VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME)) {
        const auto addresses = queryFeatures<VkPhysicalDeviceBufferDeviceAddressFeatures>(
            device, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES);
        features.addresses = addresses.bufferDeviceAddress != VK_FALSE;
    }
    if (hasVulkan12 || device.extensions.has(VK_KHR_8BIT_STORAGE_EXTENSION_NAME)) {
        const auto bytes = queryFeatures<VkPhysicalDevice8BitStorageFeatures>(
            device, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES);
        features.storage8 = bytes.storageBuffer8BitAccess != VK_FALSE;
    }
    features.floatControls =
        hasVulkan12 || device.extensions.has(VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME);
    return features;
}

VkDeviceSize largestBuffer(const PhysicalDevice& device) {
    VkDeviceSize bytes = query<VkPhysicalDeviceMaintenance3Properties>(
                             device, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES)
                             .maxMemoryAllocationSize;
    if (device.extensions.has(VK_KHR_MAINTENANCE_4_EXTENSION_NAME)) {
        const auto later = query<VkPhysicalDeviceMaintenance4Properties>(
            device, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES);
        bytes = std::min(bytes, later.maxBufferSize);
    }
    return bytes;
}

/// The subgroup size if kernels can rely on it for subgroup barriers, and otherwise 0. Vulkan promises
/// neither that a pipeline keeps the reported size nor that a subgroup's threads are consecutive. NVIDIA's
/// driver and lavapipe are known to have one size, and to fill subgroups in order.
int consecutiveSubgroupSize(const PhysicalDevice& device) {
    const auto subgroup = query<VkPhysicalDeviceSubgroupProperties>(
        device, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES);
    const bool hasBarrier = (subgroup.supportedStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0 &&
                            (subgroup.supportedOperations & VK_SUBGROUP_FEATURE_BASIC_BIT) != 0;
    const bool isKnown = device.properties.vendorID == nvidiaVendor || device.isLavapipe();
    return hasBarrier && isKnown ? static_cast<int>(subgroup.subgroupSize) : 0;
}

/// Speed hints for an NVIDIA GPU. On a queue that can draw, shared memory keeps its default, because the
/// driver gives a multiprocessor's work-groups far less of it there. Vulkan reports little but the numbers of
/// multiprocessors and of their warps, so the generation is guessed from those.
SpeedHints nvidiaSpeed(const PhysicalDevice& device, bool queueDraws) {
    SpeedHints speed{.isNvidiaVulkan = true};
    if (device.extensions.has(VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME)) {
        const auto units = query<VkPhysicalDeviceShaderSMBuiltinsPropertiesNV>(
            device, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV);
        speed.units = static_cast<int>(units.shaderSMCount);
        speed.threadsPerUnit = static_cast<int>(units.shaderWarpsPerSM) * speed.lanes;

        const bool isDataCentre = units.shaderWarpsPerSM >= 64 && units.shaderSMCount >= 96;
        if (isDataCentre) {
            speed.cacheBytes = (units.shaderSMCount > 108 ? 50 : 40) << 20;
            speed.bytesPerCycle = architectures::dataCentreBytesPerCycle(device.memoryBytes);
            speed.sharedBytesPerUnit = queueDraws ? speed.sharedBytesPerUnit : 100 << 10;
            speed.leastCacheBytesPerUnit = 156 << 10;
        } else {
            speed.bytesPerCycle = 4;
            speed.float64Slowdown = 32;
        }
    }
    return speed;
}

/// Speed hints for an AMD GPU. Vulkan does not name the architecture, so the GPU is taken for the commonest
/// one with similar compute units.
SpeedHints amdSpeed(const PhysicalDevice& device) {
    if (!device.extensions.has(VK_AMD_SHADER_CORE_PROPERTIES_EXTENSION_NAME)) {
        return architectures::amd("", SpeedHints().units);
    }
    const auto core = query<VkPhysicalDeviceShaderCorePropertiesAMD>(
        device, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_AMD);
    const auto units = static_cast<int>(core.shaderEngineCount * core.shaderArraysPerEngineCount *
                                        core.computeUnitsPerShaderArray);
    const bool isRdna = core.simdPerComputeUnit == 2;
    const bool isDiscrete = device.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    SpeedHints speed = isRdna ? architectures::amd(isDiscrete ? "gfx1102" : "gfx1103", std::max(units / 2, 1))
                              : architectures::amd("", std::max(units, 1));
    speed.lanes = 64; // On RDNA too, a driver may choose wavefronts of 64.
    return speed;
}

/// Speed hints by vendor. Neither Intel's driver nor Apple's reports the number of cores, so that of a
/// mid-range GPU is assumed.
SpeedHints vendorSpeed(const PhysicalDevice& device, bool queueDraws) {
    constexpr int middlingCores = 16;
    switch (device.properties.vendorID) {
        case nvidiaVendor: return nvidiaSpeed(device, queueDraws);
        case amdVendor: return amdSpeed(device);
        case intelVendor: return architectures::intel(8, middlingCores);
        case appleVendor: return architectures::apple(middlingCores);
        default: return {};
    }
}

} // namespace

PhysicalDevice::PhysicalDevice(const Instance& owner, VkPhysicalDevice device)
    : instance(owner), handle(device),
      extensions(enumerate<VkExtensionProperties>(
          "list a device's extensions", owner.enumerateDeviceExtensionProperties, device, nullptr)) {
    instance.getProperties(handle, &properties);
    if (properties.apiVersion < VK_API_VERSION_1_1) {
        fail(ErrorCode::DeviceUnavailable, "{} has Vulkan 1.0; gpuconv needs 1.1", properties.deviceName);
    }
    supported = featuresOf(*this);
    if (supported.floatControls) {
        floatControls = query<VkPhysicalDeviceFloatControlsProperties>(
            *this, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES);
    }

    std::uint32_t count = 0;
    instance.getQueueFamilyProperties(handle, &count, nullptr);
    families.resize(count);
    instance.getQueueFamilyProperties(handle, &count, families.data());

    // Vulkan guarantees a device-local memory type, so `memoryType` cannot return -1 here.
    instance.getMemoryProperties(handle, &memory);
    const VkMemoryType& local = memory.memoryTypes[memoryType(~0U, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT)];
    const VkDeviceSize heapBytes = memory.memoryHeaps[local.heapIndex].size;
    memoryBytes = static_cast<std::int64_t>(heapBytes);
    allocationBytes = static_cast<std::int64_t>(std::min(heapBytes, largestBuffer(*this)));
}

Description PhysicalDevice::describe(const Features& enabled, std::uint32_t family) const {
    const std::uint32_t threads =
        std::min({limits().maxComputeWorkGroupInvocations, limits().maxComputeWorkGroupSize[0], mostThreads});

    Target target{.dialect = Dialect::Vulkan,
                  .subgroupSize = consecutiveSubgroupSize(*this),
                  .speed = vendorSpeed(*this, (families[family].queueFlags & VK_QUEUE_GRAPHICS_BIT) != 0)};
    target.limits = {.sharedBytes = limits().maxComputeSharedMemorySize,
                     .threads = threads,
                     .registers = target.speed.registersPerThread,
                     .memoryBytes = memoryBytes,
                     .allocationBytes = allocationBytes,
                     .float64 = enabled.float64,
                     .int64 = enabled.int64};
    target.descriptorBytes = limits().maxStorageBufferRange - ir::ShaderInterface::widestAlignment;
    target.features.addresses = enabled.addresses;
    target.features.relays = isNvidia() && target.speed.cacheBytes > 0;
    target.loopTurns = isLavapipe() ? lavapipeTurns : target.loopTurns;

    // Whatever the hints say, a compute unit can hold at least one work-group of the largest size.
    SpeedHints& speed = target.speed;
    speed.sharedBytesPerUnit = std::max(speed.sharedBytesPerUnit, target.limits.sharedBytes);
    speed.threadsPerUnit = std::max(speed.threadsPerUnit, static_cast<int>(threads));

    const bool isCpu = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    return {properties.deviceName, isCpu ? DeviceKind::Cpu : DeviceKind::Gpu, target};
}

bool PhysicalDevice::isNvidia() const {
    return properties.vendorID == nvidiaVendor;
}

bool PhysicalDevice::isLavapipe() const {
    return properties.vendorID == VK_VENDOR_ID_MESA && properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
}

int PhysicalDevice::memoryType(std::uint32_t allowed, VkMemoryPropertyFlags flags) const {
    for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
        if ((allowed >> type & 1) != 0 && (memory.memoryTypes[type].propertyFlags & flags) == flags) {
            return static_cast<int>(type);
        }
    }
    return -1;
}

} // namespace gpuconv::backend::vulkan
