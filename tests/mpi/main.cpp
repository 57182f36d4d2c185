#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include <mpi.h>

int main(int argc, char** argv) { // NOLINT(bugprone-exception-escape): Catch reports what tests throw
    MPI_Init(&argc, &argv);
    const int failures = Catch::Session().run(argc, argv);
    MPI_Finalize();
    return failures;
}
