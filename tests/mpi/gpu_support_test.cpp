// Asks a stand-in MPI whether it takes device pointers. It is built once for each MPI, so it does without
// Catch2.

#include "mpi/gpu_support.hpp"

#include <cstdio>

#if defined(STAND_IN_OPEN_MPI_4)
extern "C" {
bool opal_cuda_support = false; // NOLINT(readability-identifier-naming): the name is Open MPI's
}
#endif

namespace {

int failures = 0;

void expect(bool cuda, bool hip, const char* situation) {
    if (gpuconv::mpi::takesCudaPointers() != cuda || gpuconv::mpi::takesHipPointers() != hip) {
        std::printf("The answer is wrong %s\n", situation);
        ++failures;
    }
}

} // namespace

int main() {
    setenv("MPICH_GPU_SUPPORT_ENABLED", "1", 1);
    unsetenv("UCX_TLS");
    expect(false, false, "where the query says no");
    claimsSupport = true;

#if defined(STAND_IN_CRAY)
    expect(true, true, "with support enabled");
    setenv("MPICH_GPU_SUPPORT_ENABLED", "0", 1);
    expect(false, false, "with support disabled");
    unsetenv("MPICH_GPU_SUPPORT_ENABLED");
    expect(false, false, "with support not enabled");
#elif defined(STAND_IN_MPICH_3)
    expect(true, false, "where the query says yes");
#elif defined(STAND_IN_OPEN_MPI_4)
    void* const ob1 = dlopen(COMPONENTS "/mca_pml_ob1.so", RTLD_NOW);
    expect(false, false, "with support built in, but off");
    opal_cuda_support = true;
    expect(true, false, "with support on, through ob1");
    dlclose(ob1);
    expect(false, false, "through an unknown component");
    dlopen(COMPONENTS "/mca_pml_ucx.so", RTLD_NOW);
    expect(false, false, "through a UCX without CUDA");
    dlopen(COMPONENTS "/libuct_cuda.so.0", RTLD_NOW);
    expect(true, false, "through a UCX with CUDA");
    for (const char* transports : {"rc,cuda_copy", "^tcp", "all"}) {
        setenv("UCX_TLS", transports, 1);
        expect(true, false, transports);
    }
    for (const char* transports : {"rc,sm", "^cuda"}) {
        setenv("UCX_TLS", transports, 1);
        expect(false, false, transports);
    }
#else
    expect(true, true, "where the query says yes");
#endif
    return failures;
}
