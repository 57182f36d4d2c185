#pragma once

// Lets the headers of HIP 5 compile with CUDA 12 and 13. On NVIDIA's platform HIP is a set of inline wrappers
// around CUDA, and some of them use names that those releases have dropped or changed. gpuconv calls none of
// those wrappers, so the stand-ins below only have to compile.

#include <cuda.h>
#include <cuda_runtime.h>
#include <hip/hip_version.h>

#if HIP_VERSION_MAJOR < 6 && CUDA_VERSION >= 12000
namespace gpuconv::backend::hip::dropped {

template <auto Failure>
constexpr auto call = [](const auto&...) { return Failure; };

constexpr auto runtimeCall = call<cudaErrorNotSupported>;
constexpr auto driverCall = call<CUDA_ERROR_NOT_SUPPORTED>;

} // namespace gpuconv::backend::hip::dropped

#define cudaBindTexture gpuconv::backend::hip::dropped::runtimeCall
#define cudaBindTexture2D gpuconv::backend::hip::dropped::runtimeCall
#define cudaGetTextureAlignmentOffset gpuconv::backend::hip::dropped::runtimeCall

#if CUDA_VERSION >= 13000
#undef cuCtxCreate
#define cuCtxCreate gpuconv::backend::hip::dropped::driverCall
#define cudaLaunchCooperativeKernelMultiDevice gpuconv::backend::hip::dropped::runtimeCall
#define cudaMemAdvise gpuconv::backend::hip::dropped::runtimeCall
#define cudaMemPrefetchAsync gpuconv::backend::hip::dropped::runtimeCall
#define cudaDevAttrCooperativeMultiDeviceLaunch cudaDevAttrMax

/// Restores the fields that CUDA 13 has dropped from `cudaDeviceProp`, which `hipGetDeviceProperties` and
/// `hipChooseDevice` copy.
struct GpuconvWiderProperties : cudaDeviceProp {
    int clockRate{};
    int computeMode{};
    int cooperativeMultiDeviceLaunch{};
    int kernelExecTimeoutEnabled{};
    int memoryClockRate{};
};
#define cudaDeviceProp GpuconvWiderProperties
#endif
#endif
