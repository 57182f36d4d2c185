#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include <mpi.h>

#include <iostream>

int main(int argc, char** argv) { // NOLINT(bugprone-exception-escape): Catch reports what tests throw
    MPI_Init(&argc, &argv);

    // A rank that has failed is out of step, and the others would wait for it for ever.
    Catch::Session session;
    session.configData().abortAfter = 1;
    if (const int status = session.run(argc, argv); status != 0) {
        std::cout.flush();
        MPI_Abort(MPI_COMM_WORLD, status);
    }
    MPI_Finalize();
}
