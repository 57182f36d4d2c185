// Stands in for the GPU queries of the MPI that one of the STAND_IN_ macros names.
#pragma once

#include <cstdlib>

#define MPI_SUCCESS 0

// NOLINTBEGIN(readability-identifier-naming): the names are MPI's

/// Whether the MPI's own query says yes.
inline bool claimsSupport = false;

#if defined(STAND_IN_CRAY) || defined(STAND_IN_MPICH_3)

#define MPIX_GPU_SUPPORT_CUDA 0
#if defined(STAND_IN_CRAY)
#define CRAY_MPICH_VERSION 8
#define MPIX_GPU_SUPPORT_HIP 2
#endif

inline int MPIX_GPU_query_support(int /*gpuType*/, int* isSupported) {
    *isSupported = claimsSupport ? 1 : 0;
    return MPI_SUCCESS;
}

inline int MPIX_Query_cuda_support() {
    std::abort();
}

#else

#define OPEN_MPI 1
#define MPIX_CUDA_AWARE_SUPPORT 1
#if defined(STAND_IN_OPEN_MPI_4)
#define OMPI_MAJOR_VERSION 4
#else
#define OMPI_MAJOR_VERSION 5
#define MPIX_ROCM_AWARE_SUPPORT 1
#endif

inline int MPIX_Query_cuda_support() {
    return claimsSupport ? 1 : 0;
}

inline int MPIX_Query_rocm_support() {
    return claimsSupport ? 1 : 0;
}

#endif

// NOLINTEND(readability-identifier-naming)
