#pragma once

#include "backend/hip/vendor_headers.hpp"
#include "backend/module_api/context.hpp"

#include <string>

/// Everything that differs between HIP on AMD's GPUs and HIP on NVIDIA's. The build implements it with either
/// amd.cpp or nvidia.cpp.
namespace gpuconv::backend::hip {

/// The HIP runtime's entry points. These functions, and the enumerators that gpuconv passes to them, are the
/// same in ROCm 5 and later, so a build with the headers of one release runs with the libraries of another.
/// The table has no destructor, so objects that are destroyed during process exit can still call through it.
struct Runtime {
    decltype(&hipInit) init;
    decltype(&hipGetErrorName) getErrorName;
    decltype(&hipGetLastError) getLastError;
    decltype(&hipRuntimeGetVersion) runtimeGetVersion;

    decltype(&hipGetDeviceCount) getDeviceCount;
    decltype(&hipDeviceGetName) deviceGetName;
    decltype(&hipDeviceGetAttribute) deviceGetAttribute;
    decltype(&hipDeviceTotalMem) deviceTotalMem;

    hipError_t (*malloc)(void** pointer, std::size_t bytes);
    decltype(&hipFree) free;
    hipError_t (*hostMalloc)(void** pointer, std::size_t bytes, unsigned flags);
    decltype(&hipHostFree) hostFree;
    decltype(&hipMemGetInfo) memGetInfo;
    decltype(&hipMemcpyAsync) memcpyAsync;

    decltype(&hipStreamCreateWithFlags) streamCreateWithFlags;
    decltype(&hipStreamDestroy) streamDestroy;
    hipError_t (*streamGetCaptureInfo)(hipStream_t stream, hipStreamCaptureStatus* status,
                                       unsigned long long* id);
    decltype(&hipStreamSynchronize) streamSynchronize;
    hipError_t (*threadExchangeStreamCaptureMode)(hipStreamCaptureMode* mode);

    decltype(&hipEventCreateWithFlags) eventCreateWithFlags;
    decltype(&hipEventDestroy) eventDestroy;
    decltype(&hipEventRecord) eventRecord;
    decltype(&hipEventSynchronize) eventSynchronize;
    decltype(&hipStreamWaitEvent) streamWaitEvent;

    decltype(&hipModuleLoadData) moduleLoadData;
    decltype(&hipModuleUnload) moduleUnload;
    decltype(&hipModuleGetFunction) moduleGetFunction;
    decltype(&hipFuncGetAttribute) funcGetAttribute;
    decltype(&hipModuleLaunchKernel) moduleLaunchKernel;
};

/// The entry points of hiprtc, HIP's run-time compiler.
struct Hiprtc {
    decltype(&hiprtcGetErrorString) getErrorString;
    decltype(&hiprtcCreateProgram) createProgram;
    decltype(&hiprtcDestroyProgram) destroyProgram;
    decltype(&hiprtcCompileProgram) compileProgram;
    decltype(&hiprtcGetProgramLogSize) getProgramLogSize;
    decltype(&hiprtcGetProgramLog) getProgramLog;
    decltype(&hiprtcGetCodeSize) getCodeSize;
    decltype(&hiprtcGetCode) getCode;
};

/// `runtime` and `hiprtc` each load their library on the first call, or throw `DeviceUnavailable`.
const Runtime& runtime();
const Hiprtc& hiprtc();

/// Whether several threads may compile with hiprtc at the same time.
bool compilesInParallel();

/// A text that identifies the compiler's release, as part of the key of cached binaries.
std::string compilerRelease();

/// The compiler's name and version, for messages and reports.
std::string compilerName();

/// The architecture to compile for, such as "gfx90a:sramecc+:xnack-" or "compute_90".
std::string architectureOf(int device);

/// The hiprtc option that selects an architecture.
std::string architectureFlag(const std::string& architecture);

/// The most shared memory that a work-group can have, in bytes.
int sharedBytesOf(int device);

/// Allows a kernel to use `bytes` of dynamic shared memory. It must be called before the kernel is launched.
hipError_t grantSharedMemory(hipFunction_t function, int bytes);

/// The value by which a thread makes a device current: the device's number on AMD's platform, and its primary
/// context on NVIDIA's.
using ContextId = module_api::Context::Id;
hipError_t findContext(ContextId& id, int device);
hipError_t getCurrentContext(ContextId& id);
hipError_t setCurrentContext(ContextId id);

} // namespace gpuconv::backend::hip
