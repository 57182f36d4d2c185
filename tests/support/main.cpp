#include "support/failure_listener.hpp"

int main(int argc, char** argv) { // NOLINT(bugprone-exception-escape): Catch reports what tests throw
    return Catch::Session().run(argc, argv) != 0 ? 1 : gpuconv::test::exitStatus();
}
