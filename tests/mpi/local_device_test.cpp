// Three ranks share a node whose first GPU is prohibited, and whose other three are in exclusive mode. The
// argument is the folder of the stand-in driver.

#include <gpuconv/mpi.hpp>

#include <dlfcn.h>

#include <cstdio>

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    // The stand-ins are loaded only now, so that an MPI which knows CUDA does not start on them.
    if (dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD) != nullptr) {
        std::puts("Skipped, not available: MPI has loaded the real driver");
        MPI_Finalize();
        return 77;
    }
    const std::string folder = argv[1];
    dlopen((folder + "/libnvrtc.so.13").c_str(), RTLD_NOW);
    void* const driver = dlopen((folder + "/libcuda.so.1").c_str(), RTLD_NOW);
    const auto openings = reinterpret_cast<int (*)(int)>(dlsym(driver, "standInOpenings"));

    const std::string id = gpuconv::mpi::localDevice(MPI_COMM_WORLD).info().id;
    const int opened = openings(0) + openings(1) + openings(2) + openings(3);
    std::printf("rank %d has %s, after %d openings\n", rank, id.c_str(), opened);
    MPI_Finalize();
    return id == "cuda:" + std::to_string(rank + 1) && opened == 1 ? 0 : 1;
}
