#include "support/failure_listener.hpp"

#include <mpi.h>

#include <iostream>

int main(int argc, char** argv) { // NOLINT(bugprone-exception-escape): Catch reports what tests throw
    MPI_Init(&argc, &argv);

    // A rank that has failed is out of step, and the others would wait for it for ever.
    Catch::Session session;
    session.configData().abortAfter = 1;
    if (session.run(argc, argv) != 0) {
        std::cout.flush();
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    MPI_Finalize();
    return gpuconv::test::exitStatus();
}
