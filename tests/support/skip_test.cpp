#include "support/catch.hpp"
#include "support/skip.hpp"

#include <cstdlib>

// skip_status.cmake runs these and checks the exit status. Two of them fail on purpose.
namespace gpuconv::test {

TEST_CASE("skips") {
    reportSkip("this is a test of skipping");
}

TEST_CASE("skips, then fails") {
    reportSkip("this is a test of skipping");
    FAIL_CHECK("on purpose");
}

TEST_CASE("fails, then skips the rest") {
    FAIL_CHECK("on purpose");
    reportSkip("this is a test of skipping");
    std::_Exit(exitStatus());
}

} // namespace gpuconv::test
