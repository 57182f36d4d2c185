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

/// Whether the running MPI takes device pointers. Each MPI is asked in its own way. One that is given a
/// pointer which it cannot take crashes, so in doubt the answer is no.
namespace gpuconv::mpi {

#if defined(MPIX_GPU_SUPPORT_CUDA)

/// MPICH and its kin. Of their shorter queries, Cray's lacks that for HIP, and that for CUDA asserts in 3.4.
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

/// UCX has loaded its CUDA module, and `UCX_TLS`, a list of transports to use or after "^" to leave out,
/// allows it.
inline bool ucxTakesCuda() {
    const char* const variable = std::getenv("UCX_TLS");
    const std::string_view transports = variable != nullptr ? variable : "all";
    const bool namesCuda = transports.find("cuda") != std::string_view::npos;
    const bool isAllowed = transports == "all" || namesCuda != transports.starts_with('^');
    return isAllowed && isLoaded("libuct_cuda.so.0");
}

/// Before version 5, Open MPI's query tells only how it was built. The parameter `opal_cuda_support` must be
/// on too, and the component that carries messages, the one that `MPI_Init` left loaded, must know CUDA.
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
