#pragma once

#include "backend/module_api/context.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

/// The part of the CUDA driver's stable binary interface that gpuconv uses, declared here so that the build
/// needs no toolkit.
namespace gpuconv::backend::cuda {

using module_api::Address;
using module_api::CaptureMode;
using module_api::EventHandle;
using module_api::FunctionHandle;
using module_api::ModuleHandle;
using module_api::Status;
using module_api::StreamHandle;

using DeviceHandle = int;
using ContextHandle = struct OpaqueContext*;
using GreenContextHandle = struct OpaqueGreenContext*;
using GraphHandle = struct OpaqueGraph*;
using UserObjectHandle = struct OpaqueUserObject*;

/// `CU_STREAM_NON_BLOCKING`.
inline constexpr unsigned nonBlockingStream = 1;

/// `CU_EVENT_DISABLE_TIMING`.
inline constexpr unsigned untimedEvent = 2;

/// `CU_USER_OBJECT_NO_DESTRUCTOR_SYNC` and `CU_GRAPH_USER_OBJECT_MOVE`.
inline constexpr unsigned noDestructorSync = 1;
inline constexpr unsigned moveUserObject = 1;

/// `CUstreamCaptureStatus`.
enum class CaptureStatus : int { None = 0, Active = 1, Invalidated = 2 };

/// `CUcomputemode`.
enum class ComputeMode : int { Default = 0, Prohibited = 2, ExclusiveProcess = 3 };

/// `CUdevice_attribute`.
enum class DeviceAttribute : int {
    MaxThreadsPerBlock = 1,
    MaxSharedMemoryPerBlock = 8,
    WarpSize = 10,
    ClockRate = 13,
    MultiprocessorCount = 16,
    ComputeMode = 20,
    MemoryClockRate = 36,
    GlobalMemoryBusWidth = 37,
    L2CacheSize = 38,
    MaxThreadsPerMultiprocessor = 39,
    ComputeCapabilityMajor = 75,
    ComputeCapabilityMinor = 76,
    MaxSharedMemoryPerMultiprocessor = 81,
    MaxRegistersPerMultiprocessor = 82,
    SingleToDoublePrecisionPerfRatio = 87,
    MaxSharedMemoryPerBlockOptin = 97,
};

/// `CUfunction_attribute`.
enum class FunctionAttribute : int {
    MaxThreadsPerBlock = 0,
    SharedSizeBytes = 1,
    MaxDynamicSharedSizeBytes = 8
};

/// The driver's entry points, which are looked up at run time. The table has no destructor, so objects that
/// are destroyed during process exit can still call through it.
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
    Status (*ctxSetCurrent)(ContextHandle context);
    Status (*ctxPushCurrent)(ContextHandle context);
    Status (*ctxPopCurrent)(ContextHandle* context);
    Status (*ctxGetDevice)(DeviceHandle* device);

    Status (*memGetInfo)(std::size_t* free, std::size_t* total);
    Status (*memAlloc)(Address* pointer, std::size_t bytes);
    Status (*memFree)(Address pointer);
    Status (*memAllocHost)(void** pointer, std::size_t bytes);
    Status (*memFreeHost)(void* pointer);
    Status (*memcpyHtoDAsync)(Address to, const void* from, std::size_t bytes, StreamHandle stream);
    Status (*memcpyDtoDAsync)(Address to, Address from, std::size_t bytes, StreamHandle stream);
    Status (*memcpyDtoHAsync)(void* to, Address from, std::size_t bytes, StreamHandle stream);

    Status (*moduleLoadData)(ModuleHandle* handle, const void* image);
    Status (*moduleUnload)(ModuleHandle handle);
    Status (*moduleGetFunction)(FunctionHandle* function, ModuleHandle handle, const char* name);
    Status (*funcGetAttribute)(int* value, FunctionAttribute attribute, FunctionHandle function);
    Status (*funcSetAttribute)(FunctionHandle function, FunctionAttribute attribute, int value);

    Status (*launchKernel)(FunctionHandle function, unsigned gridX, unsigned gridY, unsigned gridZ,
                           unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes,
                           StreamHandle stream, void** parameters, void** extra);

    Status (*streamCreate)(StreamHandle* stream, unsigned flags);
    Status (*streamDestroy)(StreamHandle stream);
    Status (*streamGetCtx)(StreamHandle stream, ContextHandle* context);
    Status (*streamGetCaptureInfo)(StreamHandle stream, CaptureStatus* status, std::uint64_t* id);
    Status (*streamSynchronize)(StreamHandle stream);
    Status (*threadExchangeStreamCaptureMode)(CaptureMode* mode);

    Status (*eventCreate)(EventHandle* event, unsigned flags);
    Status (*eventDestroy)(EventHandle event);
    Status (*eventRecord)(EventHandle event, StreamHandle stream);
    Status (*eventSynchronize)(EventHandle event);
    Status (*streamWaitEvent)(StreamHandle stream, EventHandle event, unsigned flags);

    // These three are null before CUDA 11.3.
    Status (*streamGetCapturedGraph)(StreamHandle stream, CaptureStatus* status, std::uint64_t* id,
                                     GraphHandle* graph, const void** dependencies, std::size_t* count);
    Status (*userObjectCreate)(UserObjectHandle* object, void* data, void (*destroy)(void*),
                               unsigned references, unsigned flags);
    Status (*graphRetainUserObject)(GraphHandle graph, UserObjectHandle object, unsigned references,
                                    unsigned flags);

    Status (*streamGetId)(StreamHandle stream, unsigned long long* id);            ///< Null before CUDA 12.0.
    Status (*streamGetGreenCtx)(StreamHandle stream, GreenContextHandle* context); ///< Null before CUDA 12.4.
};

/// Loads and starts the driver on the first call, or throws `DeviceUnavailable`. In a forked child it
/// throws `InvalidState`.
const Driver& driver();

/// The driver's description of a status, followed by the status's name.
std::string explain(Status status);

/// Throws unless `status` is success. `action` completes "CUDA could not ...".
void check(Status status, std::string_view action);

int attributeOf(DeviceHandle device, DeviceAttribute attribute);

} // namespace gpuconv::backend::cuda
