#pragma once

#include "backend/hip/vendor_headers.hpp"
#include "backend/module_api/context.hpp"

#include <string>

/// All that differs between HIP's two platforms. The build takes amd.cpp or nvidia.cpp.
namespace gpuconv::backend::hip {

/// These calls, and the enumerators that gpuconv passes to them, are the same in ROCm 5 and later, so a build
/// with the headers of one release runs with the libraries of another. It has no destructor, so handles that
/// die during process exit can still call through it.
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

/// Each loads its library on the first call, or throws `DeviceUnavailable`.
const Runtime& runtime();
const Hiprtc& hiprtc();

/// Whether threads may use hiprtc at once.
bool compilesInParallel();

/// What tells one release of the compiler from another.
std::string compilerRelease();

/// The compiler as people are told of it.
std::string compilerName();

/// Such as "gfx90a:sramecc+:xnack-" or "compute_90".
std::string architectureOf(int device);
std::string architectureFlag(const std::string& architecture);

/// The most shared memory that a work-group can have, and what a kernel needs before it is launched with any.
int sharedBytesOf(int device);
hipError_t grantSharedMemory(hipFunction_t function, int bytes);

/// What makes a device current on a thread.
using ContextId = module_api::Context::Id;
hipError_t findContext(ContextId& id, int device);
hipError_t getCurrentContext(ContextId& id);
hipError_t setCurrentContext(ContextId id);

} // namespace gpuconv::backend::hip
