#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

/// The part of the CUDA driver's stable binary interface that gpuconv uses, declared here so that the build
/// needs no toolkit.
namespace gpuconv::backend::cuda {

using DeviceHandle = int;
using DevicePointer = std::uint64_t;
using ContextHandle = struct OpaqueContext*;
using ModuleHandle = struct OpaqueModule*;
using FunctionHandle = struct OpaqueFunction*;
using StreamHandle = struct OpaqueStream*;

/// Entry points without a `_ptsz` suffix take a null stream to be the legacy default one.
inline constexpr OpaqueStream* legacyStream = nullptr;

/// `CUresult`. Other values occur.
enum class Status : int { Success = 0, OutOfMemory = 2 };

/// `CUdevice_attribute`.
enum class DeviceAttribute : int {
    MaxThreadsPerBlock = 1,
    MaxSharedMemoryPerBlock = 8,
    WarpSize = 10,
    ClockRate = 13,
    MultiprocessorCount = 16,
    MemoryClockRate = 36,
    GlobalMemoryBusWidth = 37,
    MaxThreadsPerMultiprocessor = 39,
    ComputeCapabilityMajor = 75,
    ComputeCapabilityMinor = 76,
    MaxSharedMemoryPerMultiprocessor = 81,
    MaxRegistersPerMultiprocessor = 82,
    SingleToDoublePrecisionPerfRatio = 87,
    MaxSharedMemoryPerBlockOptin = 97,
};

/// `CUfunction_attribute`.
enum class FunctionAttribute : int { MaxThreadsPerBlock = 0, MaxDynamicSharedSizeBytes = 8 };

/// It has no destructor, so handles that die during process exit can still call through it.
struct Driver {
    Status (*init)(unsigned flags);
    Status (*driverGetVersion)(int* version);
    Status (*getErrorName)(Status status, const char** name);
    Status (*getErrorString)(Status status, const char** text);

    Status (*deviceGetCount)(int* count);
    Status (*deviceGet)(DeviceHandle* device, int ordinal);
    Status (*deviceGetName)(char* name, int capacity, DeviceHandle device);
    Status (*deviceGetAttribute)(int* value, DeviceAttribute attribute, DeviceHandle device);
    Status (*deviceTotalMem)(std::size_t* bytes, DeviceHandle device);

    Status (*devicePrimaryCtxRetain)(ContextHandle* context, DeviceHandle device);
    Status (*devicePrimaryCtxRelease)(DeviceHandle device);
    Status (*ctxGetCurrent)(ContextHandle* context);
    Status (*ctxPushCurrent)(ContextHandle context);
    Status (*ctxPopCurrent)(ContextHandle* context);

    Status (*memGetInfo)(std::size_t* free, std::size_t* total);
    Status (*memAlloc)(DevicePointer* pointer, std::size_t bytes);
    Status (*memFree)(DevicePointer pointer);
    Status (*memcpyHtoD)(DevicePointer to, const void* from, std::size_t bytes);
    Status (*memcpyDtoH)(void* to, DevicePointer from, std::size_t bytes);

    Status (*moduleLoadData)(ModuleHandle* handle, const void* image);
    Status (*moduleUnload)(ModuleHandle handle);
    Status (*moduleGetFunction)(FunctionHandle* function, ModuleHandle handle, const char* name);
    Status (*funcGetAttribute)(int* value, FunctionAttribute attribute, FunctionHandle function);
    Status (*funcSetAttribute)(FunctionHandle function, FunctionAttribute attribute, int value);

    Status (*launchKernel)(FunctionHandle function, unsigned gridX, unsigned gridY, unsigned gridZ,
                           unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes,
                           StreamHandle stream, void** parameters, void** extra);
    Status (*streamSynchronize)(StreamHandle stream);
};

/// Loads and starts the driver on the first call, or throws `DeviceUnavailable`.
const Driver& driver();

/// The driver's words for a status, and its name.
std::string explain(Status status);

/// Throws unless `status` is success. `action` completes "CUDA could not ...".
void check(Status status, std::string_view action);

int attributeOf(DeviceHandle device, DeviceAttribute attribute);

} // namespace gpuconv::backend::cuda
