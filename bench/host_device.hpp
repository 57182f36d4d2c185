#pragma once

/// Marks a function that the host and the benchmark's CUDA kernels share.
#ifdef __CUDACC__
#define GPUCONV_HOST_DEVICE __host__ __device__
#else
#define GPUCONV_HOST_DEVICE
#endif
