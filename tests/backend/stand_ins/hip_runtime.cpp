// Stands in for the runtime of ROCm 7.1, as far as opening its one card takes.

#include "succeeds.hpp"

#include <cstdio>

extern "C" {

int hipRuntimeGetVersion(int* version) {
    *version = 70125424;
    return 0;
}

int hipGetDeviceCount(int* count) {
    *count = 1;
    return 0;
}

int hipDeviceGetAttribute(int* value) {
    *value = 64;
    return 0;
}

int hipGetDevicePropertiesR0600(char* properties) {
    constexpr int architectureOffset = 1160;
    std::snprintf(properties + architectureOffset, 256, "gfx942");
    return 0;
}

SUCCEEDS(hipInit)
SUCCEEDS(hipGetErrorName)
SUCCEEDS(hipGetLastError)
SUCCEEDS(hipDeviceGetName)
SUCCEEDS(hipDeviceTotalMem)
SUCCEEDS(hipMalloc)
SUCCEEDS(hipFree)
SUCCEEDS(hipHostMalloc)
SUCCEEDS(hipHostFree)
SUCCEEDS(hipMemGetInfo)
SUCCEEDS(hipMemcpyAsync)
SUCCEEDS(hipStreamCreateWithFlags)
SUCCEEDS(hipStreamDestroy)
SUCCEEDS(hipStreamGetCaptureInfo)
SUCCEEDS(hipStreamSynchronize)
SUCCEEDS(hipThreadExchangeStreamCaptureMode)
SUCCEEDS(hipEventCreateWithFlags)
SUCCEEDS(hipEventDestroy)
SUCCEEDS(hipEventRecord)
SUCCEEDS(hipEventSynchronize)
SUCCEEDS(hipStreamWaitEvent)
SUCCEEDS(hipModuleLoadData)
SUCCEEDS(hipModuleUnload)
SUCCEEDS(hipModuleGetFunction)
SUCCEEDS(hipFuncGetAttribute)
SUCCEEDS(hipModuleLaunchKernel)
SUCCEEDS(hipGetDevice)
SUCCEEDS(hipSetDevice)
}
