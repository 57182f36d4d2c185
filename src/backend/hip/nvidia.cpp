#include "backend/hip/platform.hpp"

#include "backend/hip/status.hpp"

#include <fmt/format.h>

#include <bit>

namespace gpuconv::backend::hip {

namespace {

// These two functions stand in for HIP's: HIP 5 wraps `cudaStreamGetCaptureInfo` only for nvcc, and
// `cudaThreadExchangeStreamCaptureMode` not at all.

hipError_t captureInfo(hipStream_t stream, hipStreamCaptureStatus* status, unsigned long long* id) {
    return hipCUDAErrorTohipError(cudaStreamGetCaptureInfo(stream, status, id));
}

hipError_t exchangeCaptureMode(hipStreamCaptureMode* mode) {
    return hipCUDAErrorTohipError(cudaThreadExchangeStreamCaptureMode(mode));
}

} // namespace

const Runtime& runtime() {
    static constexpr Runtime api{
        .init = hipInit,
        .getErrorName = hipGetErrorName,
        .getLastError = hipGetLastError,
        .runtimeGetVersion = hipRuntimeGetVersion,
        .getDeviceCount = hipGetDeviceCount,
        .deviceGetName = hipDeviceGetName,
        .deviceGetAttribute = hipDeviceGetAttribute,
        .deviceTotalMem = hipDeviceTotalMem,
        .malloc = hipMalloc,
        .free = hipFree,
        .hostMalloc = hipHostMalloc,
        .hostFree = hipHostFree,
        .memGetInfo = hipMemGetInfo,
        .memcpyAsync = hipMemcpyAsync,
        .streamCreateWithFlags = hipStreamCreateWithFlags,
        .streamDestroy = hipStreamDestroy,
        .streamGetCaptureInfo = captureInfo,
        .streamSynchronize = hipStreamSynchronize,
        .threadExchangeStreamCaptureMode = exchangeCaptureMode,
        .eventCreateWithFlags = hipEventCreateWithFlags,
        .eventDestroy = hipEventDestroy,
        .eventRecord = hipEventRecord,
        .eventSynchronize = hipEventSynchronize,
        .streamWaitEvent = hipStreamWaitEvent,
        .moduleLoadData = hipModuleLoadData,
        .moduleUnload = hipModuleUnload,
        .moduleGetFunction = hipModuleGetFunction,
        .funcGetAttribute = hipFuncGetAttribute,
        .moduleLaunchKernel = hipModuleLaunchKernel,
    };
    return api;
}

const Hiprtc& hiprtc() {
    static constexpr Hiprtc api{
        .getErrorString = hiprtcGetErrorString,
        .createProgram = hiprtcCreateProgram,
        .destroyProgram = hiprtcDestroyProgram,
        .compileProgram = hiprtcCompileProgram,
        .getProgramLogSize = hiprtcGetProgramLogSize,
        .getProgramLog = hiprtcGetProgramLog,
        .getCodeSize = hiprtcGetCodeSize,
        .getCode = hiprtcGetCode,
    };
    return api;
}

bool compilesInParallel() {
    return true;
}

std::string compilerRelease() {
    int major = 0;
    int minor = 0;
    if (hiprtcVersion(&major, &minor) != HIPRTC_SUCCESS) {
        throw Error(ErrorCode::DeviceUnavailable, "hiprtc could not read its version");
    }
    return fmt::format("NVRTC {}.{}", major, minor);
}

std::string compilerName() {
    return "hiprtc through " + compilerRelease();
}

/// The architecture is a virtual one, because on NVIDIA's platform hiprtc produces PTX, which the driver
/// compiles when it loads the module.
std::string architectureOf(int device) {
    return fmt::format("compute_{}{}", attributeOf(device, hipDeviceAttributeComputeCapabilityMajor),
                       attributeOf(device, hipDeviceAttributeComputeCapabilityMinor));
}

std::string architectureFlag(const std::string& architecture) {
    return "--gpu-architecture=" + architecture;
}

// A kernel must opt in to more than 48 KB of shared memory. HIP cannot do that for a module's kernel, so the
// next two functions call CUDA directly.

int sharedBytesOf(int device) {
    int bytes = 0;
    check(hipCUDAErrorTohipError(
              cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device)),
          "read the size of a device's shared memory");
    return bytes;
}

hipError_t grantSharedMemory(hipFunction_t function, int bytes) {
    return hipCUResultTohipError(
        cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes));
}

// The functions below switch contexts rather than devices. `hipSetDevice` would replace a context that the
// caller has made current, and could not restore it.

/// The reference to the primary context lasts as long as the process, as the CUDA runtime's own does.
hipError_t findContext(ContextId& id, int device) {
    hipCtx_t context = nullptr;
    const hipError_t error = hipDevicePrimaryCtxRetain(&context, device);
    id = std::bit_cast<ContextId>(context);
    return error;
}

hipError_t getCurrentContext(ContextId& id) {
    hipCtx_t context = nullptr;
    const hipError_t error = hipCtxGetCurrent(&context);
    id = std::bit_cast<ContextId>(context);
    return error;
}

hipError_t setCurrentContext(ContextId id) {
    return hipCtxSetCurrent(std::bit_cast<hipCtx_t>(id));
}

} // namespace gpuconv::backend::hip
