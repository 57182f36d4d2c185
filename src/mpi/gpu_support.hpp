#pragma once

#include <mpi.h>

#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
#include <dlfcn.h>
#endif

#include <cstdlib>
#include <string_view>

/// Finds out whether the running MPI accepts device pointers. Each implementation has its own way to ask. An
/// MPI crashes on a pointer that it cannot take, so in doubt the answer is no.
namespace gpuconv::mpi {

#if defined(MPIX_GPU_SUPPORT_CUDA)

/// Asks MPICH, or an MPI derived from it, whether it supports a type of GPU. The shorter
/// `MPIX_Query_..._support` functions are avoided: Cray's MPICH lacks the one for HIP, and the one for CUDA
/// fails an assertion in 3.4.
inline bool mpichSupports(int gpuType) {
#if defined(CRAY_MPICH_VERSION)
    const char* const enabled = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
    if (enabled == nullptr || std::string_view(enabled) != "1") {
        return false;
    }
#endif
    int isSupported = 0;
    return MPIX_GPU_query_support(gpuType, &isSupported) == MPI_SUCCESS && isSupported != 0;
}

#elif defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5

inline bool isLoaded(const char* library) {
    void* const handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    if (handle != nullptr) {
        dlclose(handle);
    }
    return handle != nullptr;
}

/// Whether UCX has loaded its CUDA module, and `UCX_TLS` allows it. That variable lists the transports to use
/// or, after a leading "^", those to leave out.
inline bool ucxTakesCuda() {
    const char* const variable = std::getenv("UCX_TLS");
    const std::string_view transports = variable != nullptr ? variable : "all";
    const bool namesCuda = transports.find("cuda") != std::string_view::npos;
    const bool isAllowed = transports == "all" || namesCuda != transports.starts_with('^');
    return isAllowed && isLoaded("libuct_cuda.so.0");
}

/// Whether CUDA support is on at run time in an Open MPI before version 5, whose own query tells only how it
/// was built. The parameter `opal_cuda_support` must be on, and the component that carries messages (the PML
/// that `MPI_Init` left loaded) must support CUDA.
inline bool isOpenMpiCudaOn() {
    const auto* const isOn = static_cast<const bool*>(dlsym(RTLD_DEFAULT, "opal_cuda_support"));
    if (isOn == nullptr || !*isOn) {
        return false;
    }
    return isLoaded("mca_pml_ucx.so") ? ucxTakesCuda() : isLoaded("mca_pml_ob1.so");
}

#endif

inline bool takesCudaPointers() {
#if defined(MPIX_GPU_SUPPORT_CUDA)
    return mpichSupports(MPIX_GPU_SUPPORT_CUDA);
#elif defined(MPIX_CUDA_AWARE_SUPPORT) && defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
    return MPIX_Query_cuda_support() != 0 && isOpenMpiCudaOn();
#elif defined(MPIX_CUDA_AWARE_SUPPORT)
    return MPIX_Query_cuda_support() != 0;
#else
    return false;
#endif
}

inline bool takesHipPointers() {
#if defined(MPIX_GPU_SUPPORT_CUDA) && defined(MPIX_GPU_SUPPORT_HIP)
    return mpichSupports(MPIX_GPU_SUPPORT_HIP);
#elif defined(MPIX_ROCM_AWARE_SUPPORT)
    return MPIX_Query_rocm_support() != 0;
#else
    return false;
#endif
}

} // namespace gpuconv::mpi
